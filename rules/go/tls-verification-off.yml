id: go-tls-verification-off
language: go
condition: A TLS client is told not to verify the server's certificate.
note: Put the authority's certificate in `RootCAs` instead.
severity: high
category: transport-security
ignores: ["*_test.go"]
metadata: {widens: "9d5bf978f1be625d"}
rule:
  any:
    - {kind: keyed_element, has: {nthChild: 1, regex: ^InsecureSkipVerify$}}
    - {kind: assignment_statement, has: {field: left, regex: \.InsecureSkipVerify$}}
  has: {nthChild: 2, regex: ^true$}
  not: {inside: {regex: VerifyPeerCertificate|VerifyConnection}}
examples:
  match:
    - |
      var config = &tls.Config{InsecureSkipVerify: true}
    - func f() { config.InsecureSkipVerify = true }
  no-match:
    - |
      var config = &tls.Config{RootCAs: pool}
    - |
      var config = &tls.Config{InsecureSkipVerify: true, VerifyConnection: check}
