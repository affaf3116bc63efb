id: python-request-without-timeout
language: python
condition: An HTTP request has no time-out, so a silent server blocks it for ever.
note: Pass `timeout=`.
severity: medium
category: timeout
ignores: ["**/tests/**", "**/test/**", "test_*.py", "*_test.py"]
rule:
  kind: call
  any:
    - has: {field: function, regex: ^requests\.(get|post|put|patch|delete|head|options|request)$}
    - has: {field: function, regex: ^(urlopen|request\.urlopen|urllib\.request\.urlopen)$}
      not: {has: {field: arguments, has: {nthChild: 3, not: {kind: keyword_argument}}}}
  not:
    has:
      field: arguments
      has:
        any:
          - kind: dictionary_splat
          - kind: keyword_argument
            has: {field: name, regex: ^timeout$}
            not: {has: {field: value, kind: none}}
examples:
  match:
    - response = requests.get(url)
    - requests.post(url, json=body, timeout=None)
    - page = urlopen(url).read()
  no-match:
    - requests.get(url, timeout=10)
    - requests.get(url, **options)
    - urlopen(url, None, 10)
