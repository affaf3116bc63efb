id: python-tls-verification-off
language: python
condition: An HTTP client is told not to verify the server's certificate.
note: Give `verify` the path of the authority's certificate instead.
severity: high
category: transport-security
ignores: ["**/tests/**", "**/test/**", "test_*.py", "*_test.py"]
rule:
  any:
    - pattern: $SESSION.verify = False
    - kind: call
      all:
        - has: {field: function, regex: '(?i)^(requests|httpx)\.|(session|client)\.(get|post|put|patch|delete|request)$'}
        - has:
            field: arguments
            has:
              kind: keyword_argument
              all:
                - has: {field: name, regex: ^verify$}
                - has: {field: value, regex: ^False$}
examples:
  match:
    - requests.get(url, verify=False)
    - self.session.post(url, verify=False)
    - session.verify = False
  no-match:
    - requests.get(url, verify="ca.pem")
    - archive.open(name, verify=False)
