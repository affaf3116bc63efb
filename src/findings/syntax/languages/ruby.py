"""Ruby."""

from findings.syntax import naming
from findings.syntax.languages.language import Language, RuleSyntax, each
from findings.syntax.lexicon import HEREDOC, REGEX, SINGLE, Lexicon
from findings.syntax.naming import function, type_

RUBY = Language(
    name="ruby",
    files=".rb .rbw .rake .gemspec Rakefile Gemfile",
    wheel="tree_sitter_ruby.language",
    lexicon=Lexicon(
        comment=r"(?<![$?])\#(?!\{)[^\n]*|(?<![^\n])=begin[\s\S]*?(?:\n=end|\Z)",
        string=rf'{HEREDOC}|"(?:\#\{{[^{{}}\n]*+\}}|[^"\\\n]|\\[\s\S])*+"|{SINGLE}|{REGEX}',
        optional_semicolons=True,
        either_quote=True,
    ),
    symbols={
        **each(function, "method singleton_method"),
        **each(type_, "class module"),
        "call": naming.titled_callback,
    },
    nests=r"(?:def|class|module|do)\b|\{",
    groups="singleton_class body_statement",
    rules=RuleSyntax(assignments="assignment operator_assignment"),
)
