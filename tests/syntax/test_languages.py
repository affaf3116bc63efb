"""Every row of the language table is complete, and agrees with its grammars."""

import pytest
from ast_grep_py import SgRoot

from findings.model.errors import FindingsError
from findings.syntax.languages import (
    BY_NAME,
    LANGUAGES,
    TABLE,
    language_of,
    module_name,
    relatives,
    rule_language_named,
    rule_languages_of,
)
from findings.syntax.lexicon import TEXT

CODE = [language for language in LANGUAGES if not language.is_data]
NEEDED = ("names", "blocks", "choices", "cases", "loops", "closures", "calls", "declarations", "assignments")
OPTIONAL = ("branches", "open_cases", "handlers", "inline_closures", "parameters", "outer_names", "labelled")
OPTIONAL += ("shorthands", "embedded_names", "annotations", "assertions", "imports")


def each(languages):
    return pytest.mark.parametrize("language", languages, ids=lambda language: language.name)


def test_there_are_fourteen_programming_languages():
    assert len(CODE) == 14


@each(LANGUAGES)
def test_a_language_with_a_grammar_has_a_lexicon_and_symbols(language):
    assert language.lexicon is not TEXT
    assert any(language.grammar.id_for_node_kind(kind, True) for kind in language.symbols)


@each([language for language in TABLE if language.rules])
def test_ast_grep_knows_the_language_by_its_name(language):
    assert SgRoot("", language.name).root().text() == ""


@each(CODE)
def test_a_programming_language_has_rules_and_a_flow_whose_node_types_exist(language):
    assert language.rules
    # Relatives share a row, and a node type need only be in one of their grammars.
    grammars = [BY_NAME[name].grammar for name in relatives(language.name)]
    for column in NEEDED + OPTIONAL:
        for kind in getattr(language.flow, column):
            known = (each.id_for_node_kind(kind, named) for each in grammars for named in (True, False))
            assert any(known), f"{column}: {kind}"
    assert all(getattr(language.flow, column) for column in NEEDED)


@each(LANGUAGES)
def test_rules_and_anchors_read_a_file_as_the_same_language(language):
    for pattern in language.files.split():
        path = f"src/name{pattern}" if pattern.startswith(".") else f"src/{pattern}"
        assert rule_languages_of(path)[:1] == ((language_of(path).name,) if language.rules else ())


def test_only_c_headers_belong_to_two_languages():
    patterns = [pattern for language in TABLE for pattern in language.files.split()]
    assert {pattern for pattern in patterns if patterns.count(pattern) > 1} == {".h"}
    assert rule_languages_of("include/list.h") == ("cpp", "c")


def test_a_language_without_a_grammar_has_rules_but_no_symbols():
    assert (rule_languages_of("App.SWIFT"), language_of("App.SWIFT")) == (("swift",), None)


@pytest.mark.parametrize(
    ("typed", "name"),
    [("Python", "python"), ("py", "python"), ("c#", "csharp"), ("c++", "cpp"), ("h", "c"), ("tf", "hcl")],
)
def test_a_rule_may_name_its_language_by_alias_or_extension(typed, name):
    assert rule_language_named(typed) == name


def test_a_language_that_rules_cannot_parse_is_refused():
    with pytest.raises(FindingsError, match="'toml'"):
        rule_language_named("toml")


def test_code_moves_within_a_family():
    assert relatives("tsx") == ("javascript", "typescript", "tsx")
    assert relatives("go") == ("go",)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("shop/cart.py", "cart"),
        ("shop/__init__.py", "shop"),
        ("shop/index.ts", "shop"),
        ("shop/a.go", "shop"),
    ],
)
def test_some_files_are_known_by_their_folder(path, name):
    assert module_name(path) == name
