import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.project import Project
from tests.support.shop import FILES

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_FOREIGN = (
    "GIT_",
    "GITHUB_",
    "GITLAB_",
    "GITEA_",
    "FORGEJO_",
    "GH_",
    "CI_",
    "FINDINGS_",
    "FORCE_COLOR",
    "NO_COLOR",
)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a server or a time-out."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    """Spares the garbage collector from walking the collected tests again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


def quick_git_settings(folder):
    """Spares each new repository the sample hooks, and each commit and push a process for housekeeping."""
    for name in ("hooks", "info"):
        (folder / "template" / name).mkdir(parents=True)
    housekeeping = "[maintenance]\nauto = false\n[receive]\nautogc = false\n"
    (folder / "config").write_text(f"[init]\ntemplateDir = {folder}/template\n{housekeeping}")
    return folder / "config"


@pytest.fixture(autouse=True, scope="session")
def isolated_environment(tmp_path_factory):
    """Tests see neither the user's git settings nor the CI job that runs them."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_FOREIGN)]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(quick_git_settings(tmp_path_factory.mktemp("git"))))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        # A pytest that a proof starts would spend most of its time on loading this suite's plugins.
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Developer")
            patch.setenv(f"GIT_{role}_EMAIL", "developer@example.com")
        yield


@pytest.fixture
def project(tmp_path):
    """An empty repository on the branch `main`."""
    return Project.init(tmp_path / "shop")


@pytest.fixture
def shop(project):
    """A repository with the program of `tests.support.shop` committed."""
    project.commit(FILES)
    return project
