"""Which files belong to the tests and not to the code under test, by the usual names."""

import re

_FOLDER = re.compile(
    r"(?:^|/)(?:tests?|specs?|e2e|fixtures|test(?:ing|data|utils?)|test[-_]\w+|\w+[-_.]tests?|__(?:tests|mocks|snapshots|fixtures)__)/",
    re.IGNORECASE,
)
_MODULE = re.compile(r"(?:^|/)(?:test[-_][^/]*|tests?|[^/]*[-_.](?:tests?|spec)|[^/]*[a-z0-9]Tests?)\.\w+$")
_SET_UP = re.compile(
    r"(?:^|/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|(?:jest|vitest)\.[\w.]+|\.mocharc\.\w+|setupTests\.\w+)$"
    r"|\.(?:snap|golden)$"
)


def is_test_module(path: str) -> bool:
    return _MODULE.search(path) is not None


def belongs_to_tests(path: str) -> bool:
    """Test modules, and their helpers, data, snapshots and settings."""
    return bool(_FOLDER.search(path) or _SET_UP.search(path)) or is_test_module(path)
