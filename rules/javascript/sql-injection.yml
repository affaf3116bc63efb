id: javascript-sql-injection
language: [javascript, typescript, tsx]
condition: An SQL statement is built from strings where it is executed.
note: Pass the values as parameters.
severity: high
category: injection
rule:
  kind: call_expression
  all:
    - has:
        field: function
        has: {field: property, regex: ^(query|execute|raw|prepare|exec)$}
    - has:
        field: arguments
        kind: arguments
        has:
          nthChild: 1
          matches: built-string
          regex: (?is)\b(select\b.*\bfrom|insert\s+into|update\b.*\bset|delete\s+from)\b
          not:
            has:
              stopBy: end
              any: [{kind: identifier}, {kind: property_identifier}]
              regex: (?i)quote|escape|identifier
utils:
  built-string:
    any:
      - {kind: template_string, has: {kind: template_substitution}}
      - kind: binary_expression
        all:
          - has: {field: operator, regex: ^\+$}
          - has: {kind: identifier, stopBy: end}
examples:
  match:
    - db.query(`SELECT * FROM users WHERE name = '${name}'`);
    - db.execute("DELETE FROM carts WHERE id = " + id);
  no-match:
    - db.query("SELECT * FROM users WHERE name = $1", [name]);
    - db.query(sql`SELECT * FROM users WHERE name = ${name}`);
