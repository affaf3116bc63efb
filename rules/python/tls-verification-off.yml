id: python-tls-verification-off
language: python
condition: An HTTP client is told not to verify the server's certificate.
note: Give `verify` the path of the authority's certificate instead.
severity: high
category: transport-security
ignores: ["**/tests/**", "**/test/**", "test_*.py", "*_test.py"]
metadata: {widens: "c2d029d3351912d3"}
rule:
  any:
    - pattern: $SESSION.verify = False
    - pattern: ssl._create_unverified_context($$$)
    - pattern: $CONTEXT.verify_mode = ssl.CERT_NONE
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
    - urlopen(url, context=ssl._create_unverified_context())
    - context.verify_mode = ssl.CERT_NONE
  no-match:
    - requests.get(url, verify="ca.pem")
    - archive.open(name, verify=False)
