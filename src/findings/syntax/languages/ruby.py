"""Ruby."""

from findings.syntax import naming
from findings.syntax.languages.language import (
    FIRST_CHILD,
    Flow,
    Language,
    RuleSyntax,
    each,
    kinds,
)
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
    flow=Flow(
        names=kinds("identifier constant instance_variable class_variable global_variable self super"),
        blocks=kinds("program body_statement block_body then do begin ensure"),
        choices=kinds("if unless elsif if_modifier unless_modifier case case_match"),
        branches=kinds("elsif else"),
        cases=kinds("when in_clause"),
        loops=kinds("for while until while_modifier until_modifier"),
        handlers=kinds("rescue ensure"),
        closures=kinds("lambda method singleton_method"),
        # `return` in a block leaves the method around it.
        inline_closures=kinds("block do_block"),
        calls=kinds("call yield super subshell"),
        parameters=kinds("method_parameters block_parameters lambda_parameters"),
        declarations={"assignment": "left", "for": "pattern", "exception_variable": FIRST_CHILD},
        assignments={"operator_assignment": "left", "in_clause": "pattern"},
        embedded_names={"call": r"^(?:(?:before|around|after)_\w+|validate|send)[ (]+:(?P<name>\w+[?!]?)"},
        access=kinds(". &. ::"),
        selves=kinds("self"),
        exits=kinds("return raise"),
        jumps=kinds("break next redo retry"),
        constructors=kinds("initialize"),
        missing_members=kinds("method_missing"),
        reflections=kinds("binding"),
        bare_calls=True,
        implicit_self=True,
    ),
    rules=RuleSyntax(),
)
