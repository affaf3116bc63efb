"""Just enough of each language to write small programs and changes in it. `<name>` marks a gap to fill."""

import re
import textwrap
from dataclasses import dataclass, replace


def fill(template, **values):
    return re.sub(r"<(\w+)>", lambda gap: values.get(gap[1], gap[0]), template)


@dataclass(frozen=True, kw_only=True)
class Dialect:
    name: str
    suffix: str
    calls: str
    """The node types of a call."""
    blocks: str
    """The node types that hold statements."""
    function: str
    variable: str
    constant: str
    """A definition that may stand beside a function."""
    file: str = "<code>"
    parameter: str = "<name>"
    use: str = "<name>"
    call: str = "<callee>(<arguments>)"
    comma: str = ", "
    dot: str = "."
    end: str = ";"
    comment: str = "//"
    result: str = "return <value>;"
    branch: str = "if (<name>) {\n<body>}"
    as_value: str = "<call>"
    as_call: str = "<value>"
    joined: str = '"<text>" + <name>'
    nothing: str = ""
    """What must stand in a block that has no statement."""
    alias: tuple[str, str] | None = None
    """A statement that gives `<callee>` the name `<name>`, and the callee that uses it."""
    import_as: tuple[str, str] | None = None
    """The same with a line at the top of the file, for `<member>` of `<owner>`."""
    macro: tuple[str, str] | None = None
    """The same with a macro."""
    by_text: str = ""
    """A callee that looks `<member>` of `<owner>` up by its name."""
    unparsed: str = ""
    """A statement with `<call>` in a place where the grammar does not read it as code."""

    def calling(self, callee, *arguments):
        return fill(self.call, callee=callee, arguments=self.comma.join(arguments))

    def using(self, name):
        return fill(self.use, name=name)

    def assigning(self, name, value):
        return fill(self.variable, name=name, value=value)

    def value_of(self, call):
        return fill(self.as_value, call=call)

    def returning(self, value):
        return fill(self.result, value=value)

    def defining(self, name, parameters, *statements):
        listed = ", ".join(fill(self.parameter, name=parameter) for parameter in parameters)
        if "<parameters>" not in self.function:
            taken = [self.assigning(one, f'"${place}"') for place, one in enumerate(parameters, 1)]
            statements = (*taken, *statements)
        return fill(self.function, name=name, parameters=listed, body=indented(statements))


def indented(statements):
    return textwrap.indent("".join(f"{statement}\n" for statement in statements), "    ")


_JAVASCRIPT = Dialect(
    name="javascript",
    suffix=".js",
    calls="call_expression",
    blocks="statement_block",
    function="function <name>(<parameters>) {\n<body>}\n",
    variable="const <name> = <value>;",
    constant="const <name> = <value>;",
    alias=("const <name> = <callee>;", "<name>"),
    import_as=("const { <member>: <name> } = require('<owner>');", "<name>"),
    by_text='<owner>["<member>"]',
)
_TYPESCRIPT = replace(
    _JAVASCRIPT,
    name="typescript",
    suffix=".ts",
    parameter="<name>: string",
    import_as=("import { <member> as <name> } from '<owner>';", "<name>"),
)
_C = Dialect(
    name="c",
    suffix=".c",
    calls="call_expression",
    blocks="compound_statement",
    function="int <name>(<parameters>) {\n<body>}\n",
    parameter="char *<name>",
    variable="char *<name> = <value>;",
    constant="#define <name> <value>",
    dot="",
    alias=("handler_t <name> = &<callee>;", "<name>"),
    macro=("#define <name>(...) <callee>(__VA_ARGS__)", "<name>"),
)
DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect(
            name="python",
            suffix=".py",
            calls="call",
            blocks="block",
            function="def <name>(<parameters>):\n<body>",
            variable="<name> = <value>",
            constant="<name> = <value>",
            end="",
            comment="#",
            result="return <value>",
            branch="if <name>:\n<body>",
            nothing="pass",
            alias=("<name> = <callee>", "<name>"),
            import_as=("from <owner> import <member> as <name>", "<name>"),
            by_text='getattr(<owner>, "<member>")',
        ),
        _JAVASCRIPT,
        _TYPESCRIPT,
        replace(_TYPESCRIPT, name="tsx", suffix=".tsx"),
        Dialect(
            name="go",
            suffix=".go",
            calls="call_expression",
            blocks="block statement_list",
            file="package app\n\n<code>",
            function="func <name>(<parameters>) any {\n<body>}\n",
            parameter="<name> any",
            variable="<name> := <value>",
            constant="var <name> = <value>",
            end="",
            result="return <value>",
            branch="if <name> {\n<body>}",
            alias=("<name> := <callee>", "<name>"),
            import_as=('import <name> "example.org/<owner>"', "<name>.<member>"),
        ),
        Dialect(
            name="rust",
            suffix=".rs",
            calls="call_expression",
            blocks="block",
            function="fn <name>(<parameters>) -> Value {\n<body>}\n",
            parameter="<name>: &str",
            variable="let <name> = <value>;",
            constant="const <name>: &str = <value>;",
            dot="::",
            branch="if <name> {\n<body>}",
            alias=("let <name> = <callee>;", "<name>"),
            import_as=("use <owner>::<member> as <name>;", "<name>"),
            macro=("macro_rules! <name> { ($($a:expr),*) => { <callee>($($a),*) }; }", "<name>!"),
            unparsed='println!("{:?}", <call>);',
        ),
        Dialect(
            name="java",
            suffix=".java",
            calls="method_invocation",
            blocks="block",
            file="class <stem> {\n<code>}\n",
            function="static Object <name>(<parameters>) {\n<body>}\n",
            parameter="Object <name>",
            variable="var <name> = <value>;",
            constant="static final String <name> = <value>;",
            alias=("Step <name> = <owner>::<member>;", "<name>.apply"),
            import_as=("import static org.example.<owner>.<member>;", "<member>"),
        ),
        Dialect(
            name="kotlin",
            suffix=".kt",
            calls="call_expression",
            blocks="statements",
            function="fun <name>(<parameters>): Any {\n<body>}\n",
            parameter="<name>: String",
            variable="val <name> = <value>",
            constant="val <name> = <value>",
            end="",
            result="return <value>",
            alias=("val <name> = <owner>::<member>", "<name>"),
            import_as=("import org.example.<owner>.<member> as <name>", "<name>"),
        ),
        _C,
        replace(
            _C,
            name="cpp",
            suffix=".cpp",
            variable="auto <name> = <value>;",
            constant="constexpr auto <name> = <value>;",
            dot="::",
            import_as=("namespace <name> = <owner>;", "<name>::<member>"),
        ),
        Dialect(
            name="csharp",
            suffix=".cs",
            calls="invocation_expression",
            blocks="block",
            file="class <stem> {\n<code>}\n",
            function="static object <name>(<parameters>) {\n<body>}\n",
            parameter="string <name>",
            variable="var <name> = <value>;",
            constant="const string <name> = <value>;",
            alias=("Step <name> = <callee>;", "<name>"),
            import_as=("using <name> = Example.<owner>;", "<name>.<member>"),
        ),
        Dialect(
            name="ruby",
            suffix=".rb",
            calls="call",
            blocks="body_statement then",
            function="def <name>(<parameters>)\n<body>end\n",
            variable="<name> = <value>",
            constant="<name> = <value>",
            end="",
            comment="#",
            result="return <value>",
            branch="if <name>\n<body>end",
            alias=("<name> = <owner>.method(:<member>)", "<name>.call"),
            by_text="<owner>.method(:<member>).call",
        ),
        Dialect(
            name="php",
            suffix=".php",
            calls="function_call_expression scoped_call_expression",
            blocks="compound_statement",
            file="<?php\n<code>",
            function="function <name>(<parameters>) {\n<body>}\n",
            parameter="$<name>",
            use="$<name>",
            variable="$<name> = <value>;",
            constant="const <name> = <value>;",
            dot="::",
            joined='"<text>" . <name>',
            alias=("$<name> = '<callee>';", "$<name>"),
            import_as=("use Example\\<owner> as <name>;", "<name>::<member>"),
        ),
        Dialect(
            name="bash",
            suffix=".sh",
            calls="command",
            blocks="compound_statement",
            function="<name>() {\n<body>}\n",
            use="${<name>}",
            variable="<name>=<value>",
            constant="<name>=<value>",
            call="<callee> <arguments>",
            comma=" ",
            dot="",
            end="",
            comment="#",
            result="echo <value>",
            branch="{\n    test <name>\n<body>}",
            as_value="$(<call>)",
            as_call="echo <value>",
            joined='"<text><name>"',
            nothing=":",
            alias=("<name>=<callee>", "${<name>}"),
            unparsed="sh -c '<call>'",
        ),
    )
}
