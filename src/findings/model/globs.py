"""Path patterns, as in .gitignore."""

from collections.abc import Callable
from functools import lru_cache

from findings.model.errors import FindingsError


@lru_cache(maxsize=1024)
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Whether a path from the root fits. A folder's name stands for all that is in it."""
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise FindingsError(f"{', '.join(patterns)} is no valid path pattern: {error}.") from None


def is_under(path: str, folder: str) -> bool:
    """The root is the empty path, and a file is under itself."""
    return not folder or path == folder or path.startswith(folder + "/")
