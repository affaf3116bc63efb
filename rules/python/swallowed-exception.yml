id: python-swallowed-exception
language: python
condition: Every exception is caught and dropped without a trace.
note: Catch only what is expected, or log it.
severity: medium
category: error-handling
metadata: {widens: "ddb3892ef408414c"}
rule:
  any:
    - {kind: call, regex: '^(contextlib\.)?suppress\((Base)?Exception\)$', has: {field: function, regex: suppress}}
    - kind: except_clause
      regex: '^except(\s*:|[^:]*[\s(](Base)?Exception\b)'
      has:
        kind: block
        not:
          has:
            nthChild: n
            not: {any: [{kind: pass_statement}, {kind: continue_statement}, {kind: comment}, {regex: ^(\.\.\.|None)$}]}
examples:
  match:
    - |
      try:
          save()
      except Exception:
          pass
    - |
      try:
          save()
      except (OSError, Exception):
          pass
    - |
      try:
          save()
      except Exception:
          None
    - |
      with suppress(Exception):
          save()
  no-match:
    - |
      try:
          save()
      except FileNotFoundError:
          pass
    - |
      try:
          save()
      except Exception:
          logger.exception("not saved")
