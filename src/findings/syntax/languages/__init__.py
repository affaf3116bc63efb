"""The language table. A new language is a module in this package, and a row in `TABLE`."""

from functools import cache
from pathlib import PurePosixPath

from findings.model.errors import FindingsError
from findings.syntax.languages.bash import BASH
from findings.syntax.languages.c import CPP, C
from findings.syntax.languages.csharp import CSHARP
from findings.syntax.languages.data import JSON, TOML, YAML
from findings.syntax.languages.go import GO
from findings.syntax.languages.java import JAVA
from findings.syntax.languages.javascript import JAVASCRIPT, TSX, TYPESCRIPT
from findings.syntax.languages.kotlin import KOTLIN
from findings.syntax.languages.language import Language, RuleSyntax
from findings.syntax.languages.php import PHP
from findings.syntax.languages.python import PYTHON
from findings.syntax.languages.ruby import RUBY
from findings.syntax.languages.rust import RUST

TABLE = (
    PYTHON,
    JAVASCRIPT,
    TYPESCRIPT,
    TSX,
    GO,
    RUST,
    JAVA,
    KOTLIN,
    # Both claim `.h`. C++ comes first because its grammar reads C, and the C grammar cannot read a class.
    CPP,
    C,
    CSHARP,
    RUBY,
    PHP,
    BASH,
    YAML,
    JSON,
    TOML,
    # Only rules can parse these. Anchors follow them as text.
    Language(name="css", files=".css .scss", rules=RuleSyntax(ignores_case=True)),
    Language(name="dart", files=".dart", rules=RuleSyntax()),
    Language(name="elixir", files=".ex .exs", rules=RuleSyntax()),
    Language(name="haskell", files=".hs", rules=RuleSyntax()),
    Language(name="hcl", files=".hcl .tf .tfvars", rules=RuleSyntax()),
    Language(
        name="html", files=".html .htm .xhtml", rules=RuleSyntax(ignores_case=True, unpaired_brackets=True)
    ),
    Language(name="lua", files=".lua", rules=RuleSyntax()),
    Language(name="markdown", files=".md .markdown", rules=RuleSyntax(unpaired_brackets=True)),
    Language(name="nix", files=".nix", rules=RuleSyntax()),
    Language(name="scala", files=".scala .sc .sbt", rules=RuleSyntax()),
    Language(name="solidity", files=".sol", rules=RuleSyntax()),
    Language(name="swift", files=".swift", rules=RuleSyntax()),
)
BY_NAME = {language.name: language for language in TABLE}
LANGUAGES = tuple(language for language in TABLE if language.wheel)
"""The languages that have a tree-sitter grammar, and so have symbols."""


def _index_by_file() -> dict[str, tuple[Language, ...]]:
    index: dict[str, tuple[Language, ...]] = {}
    for language in TABLE:
        for pattern in language.files.split():
            index[pattern] = (*index.get(pattern, ()), language)
    return index


_BY_FILE = _index_by_file()


def languages_of(path: str) -> tuple[Language, ...]:
    """Every language that the file may be written in, the best reading first."""
    name = path.rpartition("/")[2]
    _, dot, extension = name.rpartition(".")
    return _BY_FILE.get(name) or _BY_FILE.get(dot + extension.lower() if dot else "", ())


def language_of(path: str) -> Language | None:
    """The language whose grammar gives the file its symbols."""
    for language in languages_of(path):
        if language.wheel:
            return language
    return None


def rule_languages_of(path: str) -> tuple[str, ...]:
    """The names of the languages whose rules apply to the file, the best reading first."""
    return _with_rules(languages_of(path))


@cache
def _with_rules(languages: tuple[Language, ...]) -> tuple[str, ...]:
    return tuple(language.name for language in languages if language.rules)


def rule_syntax(name: str) -> RuleSyntax:
    """What rules need to know of a language. Nothing is known of one that is not in the table."""
    language = BY_NAME.get(name)
    return language.rules if language and language.rules else RuleSyntax()


def rule_language_named(name: str) -> str:
    """The table's name for a language that a rule asks for by name, alias or extension."""
    typed = name.strip().lower()
    known = [language for language in TABLE if language.rules]
    named = [language for language in known if typed in (language.name, *language.aliases.split())]
    named += [language for language in known if f".{typed}" in language.files.split()]
    if not named:
        names = ", ".join(sorted(language.name for language in known))
        raise FindingsError(
            f"Rules cannot parse the language {name!r}.", f"Use one of {names}, or write a `regex` rule."
        )
    return named[0].name


def relatives(name: str) -> tuple[str, ...]:
    """The named language, with those to which its code can move unchanged."""
    family = BY_NAME[name].family if name in BY_NAME else ""
    return tuple(language.name for language in TABLE if language.family == family) if family else (name,)


@cache
def module_name(path: str) -> str:
    """The word by which other code refers to the file."""
    file, language = PurePosixPath(path), language_of(path)
    named_by_folder = language and {file.stem, "*"}.intersection(language.folder_modules.split())
    return file.parent.name if named_by_folder else file.stem
