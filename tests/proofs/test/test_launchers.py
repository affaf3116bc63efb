import json

import pytest

from findings.process.command import split
from findings.proofs.test.launchers import recognise


@pytest.mark.parametrize(
    ("command", "runner", "arguments"),
    [
        (".venv/bin/pytest a", "pytest", "a"),
        ("python3.12 -X dev -m pytest a", "pytest", "a"),
        ("uv run --with pytest pytest a", "pytest", "a"),
        ("uv run --project api python -m pytest a", "pytest", "a"),
        ("uvx pytest@9 a", "pytest", "a"),
        ("poetry run pytest a", "pytest", "a"),
        ("conda run -n pytest pytest a", "pytest", "a"),
        ("timeout 60 env PYTHONPATH=./src pytest a", "pytest", "a"),
        ("coverage run -m unittest a", "unittest", "a"),
        ("node --import tsx --test a", "node --test", "--import tsx --test a"),
        ("npx --yes jest@30 a", "Jest", "a"),
        ("node --experimental-vm-modules node_modules/jest/bin/jest.js a", "Jest", "a"),
        ("pnpm exec vitest run a", "Vitest", "run a"),
        ("npm exec -- vitest a", "Vitest", "a"),
        ("yarn jest a", "Jest", "a"),
        ("npm test -- a", "Jest", "a"),
        ("pnpm run unit a", "Vitest", "a"),
        ("go test ./...", "go test", "./..."),
        ("go -C api test a", "go test", "a"),
        ("go test -C api a", "go test", "a"),
        ("cargo +nightly --locked test a", "cargo test", "a"),
        ("rustup run stable cargo test a", "cargo test", "a"),
    ],
)
def test_a_runner_is_recognised_behind_its_launchers(command, runner, arguments, tmp_path):
    scripts = {"test": "NODE_ENV=test jest --silent", "unit": "vitest run"}
    (tmp_path / "package.json").write_text(json.dumps({"scripts": scripts}), "utf-8-sig")
    found = recognise(split(command), tmp_path)
    assert (found.runner.name, " ".join(found.arguments)) == (runner, arguments)


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("grep -q pytest setup.cfg", None),
        ("python check.py pytest", "check.py"),
        ("node check.js --test", "check.js"),
        ("uv run --with pytest check.py", "check.py"),
        ("./check.sh cart.py", "./check.sh"),
        ("bash -e check.sh", "check.sh"),
        ("sh -c 'python check.py && echo fine'", "check.py"),
        ("python -c 'import pytest'", None),
        ("python -m checks.cart", "checks.cart"),
        ("make test", "Makefile"),
        ("npm run both", "package.json"),
        ("go vet ./...", None),
        ("cargo run test", None),
    ],
)
def test_any_other_command_is_known_by_the_script_that_it_runs(command, script, tmp_path):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": {"both": "tsc && jest"}}))
    found = recognise(split(command), tmp_path)
    assert (found.runner.name, found.script) == ("command", script)
