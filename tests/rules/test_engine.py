import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from findings.model.ids import content_id, digest
from findings.model.proof import RuleProof
from findings.rules.book import RuleBook
from findings.rules.definition import pattern_rule, read_rule
from findings.rules.engine import Engine
from findings.rules.matching import Searchable

EVAL = pattern_rule("eval($A)", "python")


class Files:
    def __init__(self, files):
        self.files = {
            path: data if isinstance(data, bytes) else data.encode() for path, data in files.items()
        }
        self.blobs = {path: content_id(data) for path, data in self.files.items()}

    def read(self, path):
        return self.files.get(path)


class DictCache(dict):
    def get_many(self, keys):
        return {key: self[key] for key in keys if key in self}

    def put_many(self, items):
        self.update(items)


def rule(**document):
    return read_rule({"id": "r", **document}, "r.yml", {})


def paths(search):
    return [match.path for match in search.matches]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_columns_count_characters_however_the_file_is_saved(encoding):
    tree = Files({"a.py": "x = 1\r\né = '😀'; eval(é)\r\n".encode(encoding)})
    [match] = Engine(tree).search([EVAL]).matches
    place = match.place
    assert (place.start_line, place.start_column, place.end_line, place.end_column) == (2, 9, 2, 16)


def test_a_cached_search_equals_a_cold_one_and_reads_only_what_changed():
    files = {
        f"m{n}.py": f"def f{n}(x):\n    return eval(x)  # findings: ignore\n" * (n % 3) for n in range(130)
    }
    files["broken.py"] = "eval(x"
    cache = DictCache()
    Engine(Files(files), cache).search([EVAL])
    changed = Files(files | {"m1.py": "eval(y)\n"})
    cold = Engine(changed).search([EVAL])
    changed.files = {"m1.py": changed.files["m1.py"]}  # No other file can be read.
    warm = Engine(changed, cache).search([EVAL])
    assert warm == cold
    assert len(warm.matches) == 129


def test_a_changed_rule_or_a_damaged_cache_entry_is_searched_anew():
    tree, cache = Files({"a.py": "eval(x)\n"}), DictCache()
    assert Engine(tree, cache).search([rule(language="py", rule={"pattern": "eval($A)"})]).matches
    assert not Engine(tree, cache).search([rule(language="py", rule={"pattern": "exec($A)"})]).matches
    assert Engine(tree, DictCache(dict.fromkeys(cache, b"\xc1"))).search([EVAL]).matches


def test_files_that_cannot_be_read_or_parsed_are_named():
    deep = "".join(f"{' ' * n}if eval(x):\n" for n in range(600))
    search = Engine(Files({"broken.py": "eval(x", "deep.py": deep})).search(
        [EVAL], ["broken.py", "deep.py", "no.py"]
    )
    assert search.unreadable == {
        "broken.py": "it has syntax errors",
        "deep.py": "it is nested too deeply",
        "no.py": "it cannot be read",
    }


def test_a_runaway_regular_expression_is_stopped_given_up_and_not_cached():
    tree, cache = Files({"a.txt": "a" * 60 + "!", "b.txt": "a" * 61 + "!", "c.txt": "aaa"}), DictCache()
    runaway = rule(regex="^(a|aa)+$")
    search = Engine(tree, cache).search([runaway])
    assert "ran for more than" in search.unreadable["a.txt"]
    assert "given up" in search.unreadable["c.txt"]
    assert paths(Engine(tree, cache).search([runaway], ["c.txt"])) == ["c.txt"]


def test_a_regex_rule_reads_text_files_within_its_globs():
    tree = Files(
        {"a.yml": "TODO", "b/c.yaml": "TODO", "b/old/d.yml": "TODO", "e.yml": b"TODO\0\0\1", "f.md": "TODO"}
    )
    assert paths(Engine(tree).search([rule(regex="TODO", files="*.{yml,yaml}", ignores=["./b/old"])])) == [
        "a.yml",
        "b/c.yaml",
    ]


def test_language_globs_of_an_sgconfig_are_honoured():
    tree = Files({"sgconfig.yml": "languageGlobs: {python: [bin/*]}", "bin/run": "eval(x)", "run": "eval(x)"})
    assert paths(Engine(tree).search([RuleBook(tree).resolve(RuleProof("python-eval"))])) == ["bin/run"]


ATOMS = st.sampled_from(
    [
        {"pattern": "eval($A)"},
        {"pattern": "os.system($$$)"},
        {"pattern": {"context": "lost(shell=$V)", "selector": "keyword_argument"}},
        {"pattern": {"context": "eval(other)", "strictness": "signature"}},
        {"kind": "except_clause"},
        {"kind": "identifier", "regex": "^(eval|run)$"},
        {"kind": "attribute", "regex": r"^os\.(system|popen)$"},
        {"kind": "identifier", "regex": "^runs?$"},
        {"kind": "identifier", "regex": "(?i)^RUN$"},
    ]
)
RULES = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds(lambda a, b: {"any": [a, b]}, inner, inner),
        st.builds(lambda a, b: {"all": [a, {"not": b}]}, inner, inner),
        st.builds(lambda a: {"kind": "call", "has": {"stopBy": "end", **a}}, inner),
    ),
    max_leaves=4,
)
LINES = ["eval(x)", "os .system(x)", "os.popen(x)", "run(x, shell=True)", "try: f()\nexcept E: g()"]


@given(RULES, st.lists(st.sampled_from(LINES), max_size=3))
def test_skipping_files_without_the_rules_words_loses_no_match(matcher, lines):
    text = Searchable("\n".join(lines), "python")
    query = rule(language="python", rule=matcher).query
    assert text.may_match(query) or not text.root.find(json.loads(query.config))


def test_the_built_in_rules_have_the_digests_of_format_1_so_an_upgrade_proves_nothing_again():
    book = RuleBook(Files({}))
    assert digest(*[book.digest(RuleProof(one.id)) for one in book.rules()]) == "012b352b70dcb336"
