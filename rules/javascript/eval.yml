id: javascript-eval
language: [javascript, typescript, tsx]
condition: Text that is not a constant is run as code.
note: Parse the text with `JSON.parse`, or call a function from a table.
severity: high
category: injection
metadata: {widens: "ffead5f7939ff355"}
rule:
  any:
    - {kind: call_expression, has: {field: function, regex: ^(eval|window\.eval|globalThis\.eval|Function)$}}
    - {kind: new_expression, has: {field: constructor, regex: ^Function$}}
  has:
    field: arguments
    has: {nthChild: {position: 1, reverse: true}, not: {matches: constant-string}}
utils:
  constant-string:
    any:
      - kind: string
      - {kind: template_string, not: {has: {kind: template_substitution}}}
examples:
  match:
    - const result = eval(req.query.formula);
    - const run = new Function("x", `return ${body}`);
    - const run = Function(body);
  no-match:
    - const data = JSON.parse(text);
    - const root = new Function("return this")();
