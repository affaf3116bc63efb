"""Which files belong to the tests and not to the code under test, by their usual names."""

import re

from findings.syntax.languages import language_of

_FOLDER = re.compile(
    r"(?:^|/)(?:tests?|specs?|e2e|fixtures|test(?:ing|data|utils?)|test[-_]\w+|\w+[-_.]tests?"
    r"|__(?:tests|mocks|snapshots|fixtures)__)/",
    re.IGNORECASE,
)
_MODULE = re.compile(r"(?:^|/)(?:test[-_][^/]*|tests?|[^/]*[-_.](?:tests?|spec)|[^/]*[a-z0-9]Tests?)\.\w+$")
_SET_UP = re.compile(
    r"(?:^|/)(?:conftest\.py|(?:site|user)customize\.py|noxfile\.py|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)"
    r"|(?:jest|vitest|karma)\.[\w.]+|\.mocharc\.\w+|setupTests\.\w+|\.rspec|phpunit\.[\w.]+|nextest\.toml"
    r"|(?:vite|babel)\.config\.\w+|\.babelrc|\.npmrc|\.coveragerc|\.env(?:\.test)?|\.cargo/config(?:\.toml)?"
    r"|(?:GNUm|[Mm])akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml|CMakeLists\.txt)$"
    r"|\.(?:snap|golden|mk)$"
)
_MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.cfg|Pipfile|requirements[\w.-]*\.(?:txt|in)|package\.json|Cargo\.toml"
    r"|go\.mod|Gemfile|composer\.json|pom\.xml|build\.gradle(?:\.kts)?)$"
)
_LOCK_FILE = re.compile(r"(?:\.lock|[-.]lock\.(?:json|yaml)|(?:^|/)go\.sum)$")


def is_test_module(path: str) -> bool:
    return _MODULE.search(path) is not None


def belongs_to_tests(path: str) -> bool:
    """Test modules, and their helpers, data, snapshots and settings, and the task files that start them."""
    return bool(_FOLDER.search(path) or _SET_UP.search(path)) or is_test_module(path)


def is_manifest(path: str) -> bool:
    """A file that lists the project's packages. Most of these can also hold the test runner's settings."""
    return _MANIFEST.search(path) is not None


def is_lock_file(path: str) -> bool:
    return _LOCK_FILE.search(path) is not None


def is_named_like_code(path: str) -> bool:
    """Whether a file can be part of the code under test, as far as its name tells."""
    return not (belongs_to_tests(path) or is_manifest(path) or is_lock_file(path))


def is_program(path: str) -> bool:
    language = language_of(path)
    return language is not None and bool(language.wheel) and not language.is_data


def is_prose(path: str) -> bool:
    return path.endswith((".md", ".rst", ".adoc"))


def stem(path: str) -> str:
    """The file's name up to its first dot."""
    return path.rpartition("/")[2].partition(".")[0]
