import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from findings.syntax.clauses import Passage
from findings.syntax.languages import LANGUAGES
from findings.syntax.source import lexicon_of
from findings.syntax.tokens import JOINED, lex


def words(suffix, text):
    return " ".join(lex(text, lexicon_of(f"a.{suffix}")).code.words).replace(f" {JOINED}", "")


@pytest.mark.parametrize(
    ("suffix", "one", "other"),
    [
        ("py", "f(a,b) # why", "f(\n    a,\n    b,\n)"),
        ("py", "x = 'it\\'s'", 'x = (\n    "it\'s"\n)'),
        ("py", "def f():\n\t'''Old.'''\n\treturn a, b", 'def f():\n    """New."""\n    return (a, b)'),
        ("py", "if(a): b; c", "if a:\n    b\n    c"),
        ("py", "x = 'a' \\\n  'b'", 'x = "ab"'),
        ("py", "f'{a+b} {d[\"k\"]}'.x", "f\"{a + b} {d['k']}\".x"),
        ("py", "from a import b, c", "from a import (\n    b,\n    c,\n)"),
        ("py", "x = 0XFF + 1.", "x = 0xff + 1.0"),
        ("js", "const f = x => ({'a': 1});", "const f = (x) => ({\n  a: 1,\n})"),
        ("js", "if (a && b || c) new Cart", "if ((a && b) || c) new Cart();"),
        ("js", "return a ? b : c;", "return (\n  a ? b : c\n) /* why */"),
        ("js", "f(`${a+b}`, /['\"]/)", "f(\n  `${a + b}`,\n  /['\"]/,\n)"),
        ("ts", "interface A { a: X, b: Y }", "interface A {\n  a: X;\n  b: Y;\n}"),
        ("go", "if (a) { b(); c() }", "if a {\n\tb()\n\tc()\n}"),
        (
            "rs",
            "match a { B => { f(|x| { x }) } C => g::<'a>(), }",
            "match a { B => f(|x| x), C => g::<'a>() }",
        ),
        ("java", "int[] a = {1, 2,}; // why", "int[] a = { 1, 2 };"),
        ("yml", "a:\n- 'b' # why", 'a:\n    - "b"'),
    ],
)
def test_what_formatters_do_is_no_change(suffix, one, other):
    assert words(suffix, one) == words(suffix, other)


@pytest.mark.parametrize(
    ("suffix", "one", "other"),
    [
        ("py", "if a:\n    b\n    c", "if a:\n    b\nc"),
        ("py", "x = (a,)", "x = (a)"),
        ("py", "x = d[a,]", "x = d[a]"),
        ("py", "f((a, b))", "f(a, b)"),
        ("py", "x = (a + b) * c", "x = a + b * c"),
        ("py", "x = (a if b else c) if d else e", "x = a if b else c if d else e"),
        ("py", "x = f'{a}'", "x = '{a}'"),
        ("py", "x = '# a'", "x = '# b'"),
        ("py", "x = 'a b'", "x = 'a  b'"),
        ("js", "a && (b || c)", "a && b || c"),
        ("js", "a - (b - c)", "a - b - c"),
        ("js", "(await a).b", "await a.b"),
        ("js", "x = (a ? b : c) ? d : e", "x = a ? b : c ? d : e"),
        ("js", "x = /\\/*/; a(); // */", "x = /\\/*/; b(); // */"),
        ("jsx", "<a>http://one</a>", "<a>http://two</a>"),
        ("rs", "fn f() { g() }", "fn f() { g(); }"),
        ("c", "if (a); b();", "if (a) b();"),
        ("rb", "x = '#{a}'", 'x = "#{a}"'),
        ("sh", "rm $a", 'rm "$a"'),
        ("sh", "rm -rf /tmp/a", "rm -rf / tmp/a"),
        ("sh", "echo ${#a} b", "echo ${#a} c"),
        ("yml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
        ("yml", "a: |\n  # one\n", "a: |\n  # two\n"),
    ],
)
def test_what_alters_the_meaning_is_a_change(suffix, one, other):
    assert words(suffix, one) != words(suffix, other)


FRAGMENTS = [*"()[]{},;:'\"`#\\/*\n\t -|é", "\n    ", "if", "else", "=>", '"""', "a", "1.", "<<EOF\n", "EOF"]


@settings(max_examples=300)
@given(st.sampled_from(LANGUAGES), st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_any_text_gives_tokens_in_order(language, text):
    tokens = lex(text, language.lexicon).code
    assert all(tokens.words)
    assert tokens.starts == sorted(tokens.starts)
    assert tokens.ends == sorted(tokens.ends)
    passage = Passage(text, tokens, language.lexicon)
    assert all(first < passage.statement_ends(first)[-1] <= len(tokens) for first, _ in passage.clauses)
