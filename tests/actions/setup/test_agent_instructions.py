from findings.actions.setup.agent_instructions import PATH, install_instructions
from findings.workspace.workspace import Workspace


def install(project):
    warnings = []
    with Workspace(project.path, warn=warnings.append) as ws:
        return install_instructions(ws), warnings


def test_it_writes_the_instructions_and_a_pointer_once(project):
    assert install(project) == ([PATH, "AGENTS.md"], [])
    assert PATH in project.read("AGENTS.md")
    assert "## Choose a proof" in project.read(PATH)
    assert install(project) == ([], [])


def test_it_changes_no_file_of_the_user(project):
    own = {PATH: "Ours", "CLAUDE.md": "Also ours"}
    project.write(own)
    written, warnings = install(project)
    assert (written, len(warnings)) == ([], 2)
    assert {name: project.read(name) for name in own} == own
