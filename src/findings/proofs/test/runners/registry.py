"""The runner table. A new runner is one file in this folder and one row here."""

from findings.proofs.test.runners import cargo, go, jest, junit, node, pytest, unittest, vitest

RUNNERS = (
    pytest.RUNNER,
    unittest.RUNNER,
    node.RUNNER,
    jest.RUNNER,
    vitest.RUNNER,
    go.RUNNER,
    cargo.RUNNER,
)

IN_PACKAGE_SCRIPTS = (node.RUNNER, jest.RUNNER, vitest.RUNNER)
"""The runners whose adapters only append options, which is all that a script of package.json allows."""

ANY_OTHER = junit.RUNNER
