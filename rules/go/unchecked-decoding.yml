id: go-unchecked-decoding
language: go
condition: The error of decoding is ignored, so bad input leaves the value half filled.
note: Check the error.
severity: medium
category: unchecked-result
ignores: ["*_test.go"]
rule:
  kind: call_expression
  inside:
    any:
      - kind: expression_statement
      - {kind: expression_list, inside: {kind: assignment_statement, has: {field: left, regex: ^_$}}}
  has:
    field: function
    regex: (?s)^(json|xml|yaml)\.(Unmarshal|NewDecoder\(.*\)\.Decode)$
    has: {field: field, regex: ^(Unmarshal|Decode)$}
examples:
  match:
    - func f() { json.Unmarshal(body, &order) }
    - func f() { json.NewDecoder(r.Body).Decode(&order) }
    - func f() { _ = json.Unmarshal(body, &order) }
  no-match:
    - func f() error { return json.Unmarshal(body, &order) }
