id: java-empty-catch
language: java
condition: An exception is caught and dropped, with no word of why.
note: Handle it, log it, or say in a comment why it doesn't matter.
severity: medium
category: error-handling
rule:
  kind: catch_clause
  has: {field: body, regex: '^\{\s*\}$'}
  not:
    has: {kind: catch_formal_parameter, has: {field: name, regex: ^(ignore|expected|unused|_)}}
examples:
  match:
    - class A { void f() { try { save(); } catch (IOException e) {} } }
  no-match:
    - class A { void f() { try { save(); } catch (IOException e) { log(e); } } }
    - class A { void f() { try { close(); } catch (IOException ignored) {} } }
