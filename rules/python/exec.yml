id: python-exec
language: python
condition: Text that is not a constant is run as code by `exec`.
note: Import a module or call a function instead of building source code.
severity: high
category: injection
metadata: {widens: "222dd09f3ddb7179"}
rule:
  kind: call
  all:
    - has: {field: function, regex: ^(exec|builtins\.exec)$}
    - has:
        field: arguments
        has: {nthChild: 1, not: {matches: constant-string}}
utils:
  constant-string:
    kind: string
    not: {has: {kind: interpolation}}
examples:
  match:
    - exec(payload, scope)
    - builtins.exec(payload)
  no-match:
    - dialog.exec(parent)
    - exec("import os")
