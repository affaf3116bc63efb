id: go-request-without-timeout
language: go
condition: An HTTP request uses the default client, which has no time-out.
note: Use an `http.Client` with a `Timeout`, or a request with a context.
severity: medium
category: timeout
ignores: ["*_test.go"]
rule:
  kind: call_expression
  has: {field: function, regex: ^(http\.Get|http\.Head|http\.Post|http\.PostForm)$}
examples:
  match:
    - func f() { response, err := http.Get(address) }
  no-match:
    - func f() { response, err := client.Get(address) }
