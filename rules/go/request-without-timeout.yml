id: go-request-without-timeout
language: go
condition: An HTTP request uses the default client, which has no time-out.
note: Use an `http.Client` with a `Timeout`, or a request with a context.
severity: medium
category: timeout
ignores: ["*_test.go"]
rule:
  kind: call_expression
  has: {field: function, regex: '^http\.(DefaultClient\.)?(Get|Head|Post|PostForm)$'}
  all: [has: {field: function, has: {field: field, regex: ^(Get|Head|Post|PostForm)$}}]
examples:
  match:
    - func f() { response, err := http.Get(address) }
    - func f() { response, err := http.DefaultClient.Get(address) }
  no-match:
    - func f() { response, err := client.Get(address) }
