"""YAML, JSON and TOML. Their symbols are key paths."""

from findings.syntax import naming
from findings.syntax.languages.language import Language, RuleSyntax, each
from findings.syntax.lexicon import DOUBLE, HASH, SLASHES, SPACED_HASH, TRIPLE_DOUBLE, Lexicon

YAML = Language(
    name="yaml",
    files=".yaml .yml",
    wheel="tree_sitter_yaml.language",
    is_data=True,
    lexicon=Lexicon(
        comment=SPACED_HASH,
        string=(
            r"(?<=[:-] )[|>][-+]?\d?[ \t]*\n+(?P<margin> +)[^\n]*(?:\n+(?P=margin)[^\n]*)*+"
            rf"|(?<!\w)(?:{DOUBLE}|'(?:[^'\n]|'')*+')"
        ),
        indented=True,
        either_quote=True,
        verbatim=True,
    ),
    symbols=each(naming.key, "block_mapping_pair flow_pair"),
    nests=":",
    lists="block_sequence flow_sequence",
    groups="document block_node block_mapping block_sequence",
    rules=RuleSyntax(unpaired_brackets=True),
)
JSON = Language(
    name="json",
    files=".json .jsonc",
    wheel="tree_sitter_json.language",
    is_data=True,
    lexicon=Lexicon(comment=SLASHES, string=DOUBLE),
    symbols={"pair": naming.key},
    nests=":",
    lists="array",
    groups="object array",
    rules=RuleSyntax(),
)
TOML = Language(
    name="toml",
    files=".toml",
    wheel="tree_sitter_toml.language",
    is_data=True,
    lexicon=Lexicon(
        comment=HASH, string=rf"{TRIPLE_DOUBLE}|'''[\s\S]*?'''|{DOUBLE}|'[^'\n]*'", either_quote=True
    ),
    symbols=each(naming.key, "pair table table_array_element"),
    lists="array",
    rules=None,
)
