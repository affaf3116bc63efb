id: java-command-injection
language: java
condition: A command line is built from strings, so a value can add arguments to it.
note: Use `ProcessBuilder` with each argument apart.
severity: high
category: injection
metadata: {widens: "5afa5aabd56a04fe"}
rule:
  any:
    - pattern: Runtime.getRuntime().exec($$$)
    - {pattern: $RUNTIME.exec($$$), has: {field: object, regex: '(?i)^(rt|[\w.]*runtime)$'}}
  has:
    field: arguments
    has:
      nthChild: 1
      any:
        - {kind: binary_expression, has: {kind: identifier, stopBy: end}}
        - pattern: String.format($$$)
examples:
  match:
    - class A { void f() { Runtime.getRuntime().exec("tar xf " + name); } }
    - class A { void f() { runtime.exec("tar xf " + name); } }
  no-match:
    - class A { void f() { Runtime.getRuntime().exec(new String[] {"tar", "xf", name}); } }
