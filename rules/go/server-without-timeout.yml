id: go-server-without-timeout
language: go
condition: An HTTP server has no read time-out, so slow clients can hold all its connections.
note: Use an `http.Server` with a `ReadHeaderTimeout`.
severity: medium
category: timeout
ignores: ["*_test.go"]
rule:
  any:
    - kind: call_expression
      has: {field: function, regex: ^(http\.ListenAndServe|http\.ListenAndServeTLS)$}
    - kind: composite_literal
      has: {field: type, regex: ^http\.Server$}
      not: {has: {field: body, regex: 'Read(Header)?Timeout|^\{\s*\}$'}}
examples:
  match:
    - func f() { http.ListenAndServe(":8080", mux) }
    - |
      func f() { server := &http.Server{Addr: ":8080"} }
  no-match:
    - |
      func f() { server := &http.Server{Addr: ":8080", ReadHeaderTimeout: time.Second} }
