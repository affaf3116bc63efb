id: go-sql-injection
language: go
condition: An SQL statement is built from strings where it is executed.
note: Pass the values as parameters.
severity: high
category: injection
ignores: ["*_test.go"]
rule:
  kind: call_expression
  all:
    - has:
        field: function
        has: {field: field, regex: ^(Query|QueryRow|Exec|QueryContext|QueryRowContext|ExecContext|Raw)$}
    - has:
        field: arguments
        has:
          regex: (?is)\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b
          not:
            has:
              stopBy: end
              any: [{kind: identifier}, {kind: field_identifier}]
              regex: (?i)quote|escape|identifier
          any:
            - {kind: binary_expression, has: {kind: identifier, stopBy: end}}
            - {kind: call_expression, has: {field: function, regex: ^fmt\.Sprintf$}}
examples:
  match:
    - func f() { db.Query("SELECT * FROM users WHERE name = '" + name + "'") }
    - func f() { db.ExecContext(ctx, fmt.Sprintf("DELETE FROM carts WHERE id = %s", id)) }
  no-match:
    - func f() { db.Query("SELECT * FROM users WHERE name = ?", name) }
