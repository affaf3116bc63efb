id: java-sql-injection
language: java
condition: An SQL statement is built from strings where it is executed.
note: Use a `PreparedStatement` with parameters.
severity: high
category: injection
rule:
  kind: method_invocation
  all:
    - has: {field: name, regex: ^(execute|executeQuery|executeUpdate|prepareStatement|createQuery|createNativeQuery)$}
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
          any:
            - {kind: binary_expression, has: {kind: identifier, regex: '[a-z]', stopBy: end}}
            - pattern: String.format($$$)
examples:
  match:
    - class A { void f() { statement.executeQuery("SELECT * FROM users WHERE name = '" + name + "'"); } }
  no-match:
    - class A { void f() { connection.prepareStatement("SELECT * FROM users WHERE name = ?"); } }
    - class A { void f() { statement.executeQuery("SELECT * FROM " + USERS); } }
