id: python-eval
language: python
condition: Text that is not a constant is run as code by `eval`.
note: Parse the text instead, with `ast.literal_eval`, `json.loads` or a table of allowed operations.
severity: high
category: injection
metadata: {widens: "a92538fadd49b43d"}
rule:
  kind: call
  all:
    - has: {field: function, regex: ^(eval|builtins\.eval)$}
    - has:
        field: arguments
        has: {nthChild: 1, not: {matches: constant-string}}
utils:
  constant-string:
    kind: string
    not: {has: {kind: interpolation}}
examples:
  match:
    - result = eval(request.args["formula"])
    - eval(f"{name}()", {})
    - builtins.eval(text)
  no-match:
    - value = ast.literal_eval(text)
    - model.eval()
    - eval("1 + 1")
