id: java-only-stack-trace
language: java
condition: An exception is only printed, and the code goes on as if nothing had happened.
note: Throw it on, or handle it and use the logger.
severity: low
category: error-handling
metadata: {widens: "283a817b1c0e1879"}
rule:
  kind: catch_clause
  has:
    field: body
    regex: ^\{\s*\w+\.printStackTrace\((System\.(err|out))?\);\s*\}$
    has: {has: {has: {field: name, regex: ^printStackTrace$}}}
examples:
  match:
    - class A { void f() { try { save(); } catch (IOException e) { e.printStackTrace(); } } }
    - class A { void f() { try { save(); } catch (Exception e) { e.printStackTrace(System.err); } } }
  no-match:
    - class A { void f() { try { save(); } catch (IOException e) { e.printStackTrace(); throw e; } } }
