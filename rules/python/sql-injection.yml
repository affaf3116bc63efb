id: python-sql-injection
language: python
condition: An SQL statement is built from strings where it is executed.
note: Pass the values as parameters. Quote names with the driver's own function.
severity: high
category: injection
ignores: ["**/tests/**", "**/test/**", "test_*.py", "*_test.py"]
rule:
  kind: call
  all:
    - has:
        field: function
        has: {field: attribute, regex: ^(execute|executemany|executescript|raw)$}
    - has:
        field: arguments
        has:
          nthChild: 1
          regex: (?is)\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b
          not: {regex: '(?i)quote|escape|identifier'}
          any:
            - {kind: string, has: {kind: interpolation}}
            - {kind: concatenated_string, has: {kind: interpolation, stopBy: end}}
            - {kind: binary_operator, has: {kind: identifier, stopBy: end}}
            - pattern: $TEXT.format($$$)
examples:
  match:
    - cursor.execute(f"SELECT * FROM users WHERE name = '{name}'")
    - db.execute("DELETE FROM carts WHERE id = %s" % cart_id)
    - db.execute("UPDATE users SET name = '{}'".format(name))
  no-match:
    - cursor.execute("SELECT * FROM users WHERE name = %s", (name,))
    - cursor.execute("SELECT * FROM %s" % quote_name(table))
    - pool.execute(f"job {number}")
