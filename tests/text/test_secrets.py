import pytest
from hypothesis import given
from hypothesis import strategies as st

from findings.text.secrets import mask

RANDOM = "Zx81kQ0pLm3Vb7Ty"


@pytest.mark.parametrize(
    "line",
    [
        f"ghp_{RANDOM}{RANDOM}",
        f"glpat-{RANDOM}",
        f"sk-proj-{RANDOM}",
        f'password = "{RANDOM}"',
        f"API_KEY: str = '{RANDOM}'",
        f'{{"client_secret": "{RANDOM}"}}',
        f'dbToken := "{RANDOM}"',
        f"AWS_SECRET_ACCESS_KEY={RANDOM}",
        f"Authorization: Bearer {RANDOM}",
        f"postgres://app:{RANDOM}@db.example.com/app",
        f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM * 4}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_is_masked_and_its_lines_stay(line):
    masked = mask(line)
    assert RANDOM not in masked
    assert (masked.count("\n"), masked.count('"')) == (line.count("\n"), line.count('"'))


@pytest.mark.parametrize(
    "line",
    [
        "token = next_token(stream)",
        "login(password=user_password)",
        'secret = f"{prefix}-{name}"',
        "https://example.com:8080/a",
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert mask(line) == line


@given(
    st.lists(st.sampled_from(["token", "=", '"', RANDOM, " ", "\n", "://", ":", "@", "Bearer "])).map("".join)
)
def test_masking_twice_changes_no_more(text):
    assert mask(mask(text)) == mask(text)
