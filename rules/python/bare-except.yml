id: python-bare-except
language: python
condition: A bare `except`, or one for `BaseException`, also catches Ctrl-C and exits, and does not raise again.
note: Name the exceptions that this code can handle.
severity: medium
category: error-handling
rule:
  kind: except_clause
  regex: '^except(\s+BaseException)?\s*:'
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
