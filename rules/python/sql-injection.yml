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
          not:
            has:
              stopBy: end
              kind: identifier
              regex: (?i)quote|escape|identifier
          any: [{matches: built-string}, {has: {stopBy: end, matches: built-string}}]
utils:
  built-string:
    regex: (?i)\b(select|insert|update|delete)\b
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
    - session.execute(text(f"SELECT * FROM quotes WHERE id = {key}"))
  no-match:
    - session.execute(text("SELECT * FROM users WHERE id = :id").bindparams(id=key + 1))
    - cursor.execute("SELECT * FROM users WHERE name = %s", (name,))
    - cursor.execute("SELECT * FROM %s" % quote_name(table))
    - pool.execute(f"job {number}")
