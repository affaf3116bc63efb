id: go-unchecked-decoding
language: go
condition: The error of decoding is ignored, so bad input leaves the value half filled.
note: Check the error.
severity: medium
category: unchecked-result
ignores: ["*_test.go"]
rule:
  kind: call_expression
  inside: {kind: expression_statement}
  has:
    field: function
    regex: (?s)^(json|xml|yaml)\.(Unmarshal|NewDecoder\(.*\)\.Decode)$
    has: {field: field, regex: ^(Unmarshal|Decode)$}
examples:
  match:
    - func f() { json.Unmarshal(body, &order) }
    - func f() { json.NewDecoder(r.Body).Decode(&order) }
  no-match:
    - func f() error { return json.Unmarshal(body, &order) }
