id: python-insecure-temp-file
language: python
condition: A temporary file's name is chosen before the file is made, so another process can take it.
note: Use `tempfile.mkstemp` or `tempfile.NamedTemporaryFile`.
severity: medium
category: correctness
rule:
  pattern: tempfile.mktemp($$$)
examples:
  match:
    - path = tempfile.mktemp(".csv")
  no-match:
    - handle, path = tempfile.mkstemp(".csv")
