id: java-unchecked-file-operation
language: java
condition: The result of a file operation is ignored, so its failure goes unnoticed.
note: Check the result, or use `java.nio.file.Files`, which throws.
severity: low
category: unchecked-result
rule:
  kind: method_invocation
  inside: {kind: expression_statement}
  any:
    - pattern: $FILE.renameTo($OTHER)
    - pattern: $FILE.createNewFile()
    - pattern: $FILE.mkdir()
examples:
  match:
    - class A { void f() { draft.renameTo(target); } }
  no-match:
    - class A { void f() { if (!draft.renameTo(target)) { throw new IOException(); } } }
