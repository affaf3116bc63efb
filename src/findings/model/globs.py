"""Path patterns, as in .gitignore."""

from collections.abc import Callable
from functools import lru_cache

from findings.model.errors import FindingsError


@lru_cache(maxsize=1024)
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Returns a test for paths from the root. A folder's name matches everything in the folder."""
    import pathspec

    try:
        return pathspec.GitIgnoreSpec.from_lines(patterns).match_file
    except ValueError as error:
        raise FindingsError(f"{', '.join(patterns)} is not a valid path pattern: {error}.") from None


def is_under(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies in it. The root is the empty path."""
    return not folder or path == folder or path.startswith(folder + "/")
