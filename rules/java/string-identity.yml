id: java-string-identity
language: java
condition: A string is compared with `==` or `!=`, which tests identity and not content.
note: Use `equals`.
severity: medium
category: correctness
rule:
  kind: binary_expression
  all:
    - has: {field: operator, regex: ^(==|!=)$}
    - has: {kind: string_literal}
  not: {has: {kind: null_literal}}
examples:
  match:
    - class A { boolean f() { return role == "admin"; } }
  no-match:
    - class A { boolean f() { return "admin".equals(role); } }
