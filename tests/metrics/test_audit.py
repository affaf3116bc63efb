def sample(team, *arguments):
    return [each["id"] for each in team.findings("review", "--audit", *arguments)]


def test_only_unchecked_closures_by_proofs_are_drawn(team):
    ids = team.plant("abcde")
    team.fix(*"abcd")
    team.run("review", ids["c"], ids["e"], "--verdict", "gone")
    team.run("dismiss", ids["d"], "--reason", "false-positive")
    team.replace("c.py", "min(", "max(")
    team.commit()
    team.revalidate()

    assert sorted(sample(team, 10)) == sorted([ids["a"], ids["b"]])
    assert sample(team, 10, "--path", "b.py") == [ids["b"]]
    # One in 2**29 runs would draw the same one thirty times.
    draws = (tuple(sample(team, 1)) for _ in range(30))
    first = next(draws)
    assert len(first) == 1 and any(each != first for each in draws)


def test_the_answers_become_the_audited_share(team):
    team.plant("abc")
    team.fix(*"abc")
    out = team.run("review", "--audit", 3, stdin="gone\n\nholds\nStill parsed unchecked\nskip\n").out

    assert "Settled 2 of 3" in out
    overall = team.metrics()["overall"]
    audited = overall["revalidation_accuracy"]["audited"]
    assert (audited["count"], audited["n"], overall["premature_closures"]["count"]) == (1, 2, 1)
    assert len(team.findings("list")) == len(sample(team, 3)) == 1


def test_an_audit_without_answers_only_shows_the_sample(team):
    finding = team.plant("a")["a"]
    assert "No closure" in team.run("review", "--audit", 3).out
    team.fix("a")
    assert finding in team.run("review", "--audit", 3).out
    assert sample(team, 3) == [finding]


def test_an_audit_takes_no_verdict_for_all_and_no_empty_sample(team):
    assert "Leave out --verdict" in team.run("review", "--audit", 3, "--verdict", "gone", code=2).err
    assert "1 or more" in team.run("review", "--audit", 0, code=2).err
