"""`summary --post`, and through it the HTTP client."""

import json
import ssl
import subprocess
import time

import pytest

from findings.forges.markers import SUMMARY
from tests.forges.conftest import point_to
from tests.support.forge import PULL, READ_TOKEN, WRITE_TOKEN
from tests.support.github import GitHub
from tests.support.gitlab import GitLab
from tests.support.shop import SAVE

COMMENTS = "comments|notes"


@pytest.fixture
def post(shop):
    shop.add(*SAVE, condition="Rows are stored unchecked")

    def run(code=0):
        result = shop.run("summary", "--post", "--pr", PULL, "--json", code=code)
        assert WRITE_TOKEN not in result.out + result.err
        return result

    return run


def test_one_comment_is_created_left_alone_and_updated(shop, forge, post):
    assert [post().json["posted"], post().json["posted"]] == ["created", "unchanged"]
    assert len(forge.writes) == 1
    shop.add("cart.py:20", condition="Express is cheaper")
    assert post().json["posted"] == "updated"
    [body] = forge.said("summary")
    assert "Express is cheaper" in body
    assert f"/blob/{shop.git('rev-parse', 'HEAD')}/cart.py#L13)" in body and f"({forge.repository}/" in body
    assert WRITE_TOKEN.encode() not in shop.store.read_bytes()


def test_it_finds_its_comment_on_any_page_by_marker_and_author(forge, post):
    pasted = forge.say("stranger", f"{SUMMARY}\nAll is well")
    quoted = forge.say(forge.account, f"Another job quotes {SUMMARY}")
    for number in range(230):
        forge.say("reader", f"Comment {number}")
    own = forge.say(forge.account, f"{SUMMARY}\nOld")
    assert post().json["posted"] == "updated"
    assert [each.path.rpartition("/")[2] for each in forge.writes] == [str(own["id"])]
    assert "All is well" in pasted["body"] and quoted["body"].startswith("Another")


def test_a_comment_that_the_forge_stored_with_other_line_ends_is_unchanged(forge, post):
    post()
    forge.comments[0]["body"] = forge.comments[0]["body"].replace("\n", "\r\n") + "\r\n"
    assert post().json["posted"] == "unchanged"


def test_a_comment_that_is_deleted_meanwhile_is_made_again(forge, post, monkeypatch):
    forge.say(forge.account, f"{SUMMARY}\nOld")
    monkeypatch.setattr(forge, "_update", lambda *_: (forge.comments.clear(), (404, {}, {}))[1])
    assert post().json["posted"] == "created"
    assert len(forge.said("summary")) == 1


@pytest.mark.parametrize("takes_effect", [True, False])
@pytest.mark.parametrize("status", [502, 0], ids=["server error", "dropped connection"])
def test_a_failed_post_is_repeated_only_if_it_did_not_arrive(forge, post, status, takes_effect):
    forge.fail("POST", COMMENTS, status, takes_effect=takes_effect)
    assert post().json["posted"] == "created"
    assert len(forge.comments) == 1


def test_reads_and_updates_are_retried_with_growing_waits(forge, post, waits):
    forge.say(forge.account, f"{SUMMARY}\nOld")
    forge.fail("GET", COMMENTS, 503, times=3)
    forge.fail(forge.update_method, COMMENTS, 500)
    assert post().json["posted"] == "updated"
    assert waits == [1, 2, 4, 1]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_server_that_stays_down_is_an_error(forge, post, method):
    forge.fail(method, COMMENTS, 500, times=99, body=b"<html>Down</html>")
    assert "answered 500" in post(code=2).err
    assert forge.faults[0].times == 94


@pytest.mark.parametrize(
    ("status", "headers", "message", "seconds"),
    [
        (429, {"Retry-After": 7}, "Slow down", 7),
        (403, {"Retry-After": 3}, "Slow down", 3),
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": "soon"}, "Slow down", 21),
        (429, {"RateLimit-Reset": "soon"}, "Slow down", 21),
        (403, {}, "You have exceeded a secondary rate limit", 60),
    ],
)
def test_rate_limits_are_waited_out(github, post, waits, status, headers, message, seconds):
    headers = {name: int(time.time()) + 20 if each == "soon" else each for name, each in headers.items()}
    github.fail("POST", COMMENTS, status, headers=headers, body={"message": message})
    assert "rate limit" in post().err
    assert waits == [pytest.approx(seconds, abs=10 if seconds == 21 else 0)]
    assert len(github.comments) == 1


def test_an_hour_of_rate_limit_is_not_waited_for(forge, post, waits):
    forge.fail("GET", COMMENTS, 429, headers={"Retry-After": 3600})
    assert "3,600 s more" in post(code=2).err
    assert waits == []


@pytest.mark.parametrize("refusal", [403, 404])
def test_a_read_only_token_gives_the_step_summary_and_a_warning(github, post, monkeypatch, tmp_path, refusal):
    monkeypatch.setenv("GITHUB_TOKEN", READ_TOKEN)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "step.md"))
    (tmp_path / "step.md").write_text("Earlier text\n")
    github.fail("POST", COMMENTS, refusal)
    result = post()
    assert result.json["posted"] == "refused" and "warning: The summary was not posted" in result.err
    text = (tmp_path / "step.md").read_text()
    assert text.startswith("Earlier text\n") and "Rows are stored unchecked" in text


def test_a_gitlab_job_with_only_its_own_token_is_told_which_to_set(gitlab, post, monkeypatch):
    monkeypatch.delenv("GITLAB_TOKEN")
    monkeypatch.setenv("CI_JOB_TOKEN", READ_TOKEN)
    assert "Set GITLAB_TOKEN" in post().err
    assert gitlab.requests == []


@pytest.mark.parametrize(
    ("method", "status", "body", "said"),
    [
        ("GET", 401, {"message": f"Bad token {WRITE_TOKEN}"}, "has not expired"),
        ("GET", 404, {"message": "Not Found"}, "Check the repository and the number"),
        ("POST", 422, {"message": "Failed", "errors": [{"message": "Body is too long"}]}, "Body is too long"),
        ("GET", 200, b"<html>Sign in</html>", "not what its API documents"),
    ],
)
def test_a_refusal_is_explained_and_not_repeated(forge, post, waits, method, status, body, said):
    forge.fail(method, COMMENTS, status, body=body)
    assert said in post(code=2).err
    assert (waits, forge.comments) == ([], [])


@pytest.mark.parametrize(("token", "said"), [("", "There is no token"), ("two\nlines", "Set it again")])
def test_a_missing_or_mangled_token_is_named(forge, post, monkeypatch, token, said):
    monkeypatch.setenv(forge.token_variable, token)
    error = post(code=2).err
    assert said in error and "lines" not in error


def test_a_renamed_repository_is_followed_and_a_write_stays_a_write(github, post):
    moved = {"Location": f"/api/v3/repositories/1/issues/{PULL}/comments"}
    github.fail("POST", "acme/shop", 301, headers=moved)
    post()
    assert len(github.said("summary")) == 1


@pytest.mark.parametrize("header", ["Location", "Link"])
def test_the_token_never_follows_a_pointer_to_another_server(forge, post, header):
    with GitHub() as other:
        target = f"{other.url}/comments"
        status, value = (307, target) if header == "Location" else (200, f'<{target}>; rel="next"')
        forge.fail("GET", COMMENTS, status, headers={header: value}, body=b"[]")
        assert "another host" in post(code=2).err
    assert other.requests == []


def test_a_private_certificate_authority_is_trusted_once_it_is_named(post, monkeypatch, tmp_path, waits):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=forge"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with GitLab(tls) as server:
        point_to(server, monkeypatch)
        assert "certificate authority" in post(code=2).err and waits == []
        for variable in ("CI_SERVER_TLS_CA_FILE", "SSL_CERT_FILE"):
            with monkeypatch.context() as patch:
                patch.setenv(variable, str(certificate))
                post()
        assert len(server.said("summary")) == 1


def test_a_summary_that_is_too_long_keeps_the_worst_and_counts_the_rest(shop, github, post):
    drafts = [{"condition": f"Problem {at} " + "é" * 70, "severity": "low"} for at in range(400)]
    drafts.append({"condition": "The worst of all", "severity": "critical"})
    shop.run("import", "-", stdin=json.dumps(drafts))
    post()
    [body] = github.said("summary")
    shown = body.count("`F-")
    assert 60_000 < len(body.encode()) <= 65_536
    assert "The worst of all" in body and f"and {402 - shown} more" in body


@pytest.mark.parametrize(
    ("ref", "event"),
    [
        (f"refs/pull/{PULL}/merge", {}),
        (f"refs/heads/gh-readonly-queue/release/2/pr-{PULL}-0abc", {}),
        ("refs/heads/main", {"pull_request": {"number": PULL}}),
        ("refs/heads/main", {"issue": {"number": PULL, "pull_request": {}}}),
        ("refs/heads/main", {"workflow_run": {"pull_requests": [{"number": PULL}]}}),
    ],
)
def test_the_pull_request_comes_from_the_job_on_github(shop, github, monkeypatch, tmp_path, ref, event):
    (tmp_path / "event.json").write_text(json.dumps(event))
    monkeypatch.setenv("GITHUB_EVENT_PATH", str(tmp_path / "event.json"))
    monkeypatch.setenv("GITHUB_REF", ref)
    shop.run("summary", "--post")
    assert len(github.said("summary")) == 1


def test_without_a_pull_request_it_asks_for_one(shop, forge):
    assert "--pr" in shop.run("summary", "--post", code=2).err
    assert forge.requests == []
