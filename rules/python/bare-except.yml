id: python-bare-except
language: python
condition: A bare `except`, or one for `BaseException`, also catches Ctrl-C and exits, and does not raise again.
note: Name the exceptions that this code can handle.
severity: medium
category: error-handling
metadata: {widens: "e0a2729975036018"}
rule:
  kind: except_clause
  regex: '^except(\s+BaseException(\s+as\s+_\w*)?|\s*\((?:[^:()]*[\s,])?BaseException\b[^:()]*\))?\s*:'
  not:
    has: {kind: raise_statement, stopBy: end}
examples:
  match:
    - |
      try:
          save()
      except:
          log("failed")
    - |
      try:
          save()
      except BaseException:
          log("failed")
    - |
      try:
          save()
      except (OSError, BaseException):
          log("failed")
  no-match:
    - |
      try:
          save()
      except OSError:
          log("failed")
    - |
      try:
          save()
      except:
          roll_back()
          raise
