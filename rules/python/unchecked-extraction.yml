id: python-unchecked-extraction
language: python
condition: A tar archive is extracted without a filter, so its members can be written outside the folder.
note: Pass `filter="data"`.
severity: high
category: validation
metadata: {widens: "05de8353678102eb"}
rule:
  kind: call
  has: {field: function, has: {field: attribute, regex: ^extractall$}}
  any:
    - has: {field: function, regex: ^tarfile\.}
    - pattern: $ARCHIVE.extractall($$$)
      inside:
        stopBy: {kind: function_definition}
        any:
          - {kind: with_statement, has: {kind: with_clause, regex: tarfile\.}}
          - follows: {stopBy: end, has: {pattern: $ARCHIVE = tarfile.open($$$)}}
  not:
    has: {field: arguments, regex: '\b(filter|members)\s*=|\*\*', not: {regex: fully_trusted}}
examples:
  match:
    - |
      with tarfile.open(upload) as archive:
          archive.extractall(folder)
    - |
      archive = tarfile.open(upload)
      archive.extractall(folder)
    - tarfile.open(upload).extractall(folder, filter="fully_trusted")
  no-match:
    - |
      with tarfile.open(upload) as archive:
          archive.extractall(folder, filter="data")
    - |
      with zipfile.ZipFile(upload) as archive:
          archive.extractall(folder)
