id: go-discarded-error
language: go
condition: The error of a call that often fails is discarded, and its result is used all the same.
note: Check the error.
severity: medium
category: unchecked-result
ignores: ["*_test.go"]
rule:
  any: [{kind: short_var_declaration}, {kind: assignment_statement}]
  all:
    - has: {field: left, regex: '^[A-Za-z][\w.]*\s*,\s*_$'}
    - has:
        field: right
        has:
          kind: call_expression
          has:
            field: function
            regex: ^(os\.Open|os\.Create|os\.OpenFile|os\.ReadFile|io\.ReadAll|ioutil\.ReadFile|ioutil\.ReadAll|strconv\.Atoi|url\.Parse|http\.Get|http\.NewRequest|sql\.Open)$
examples:
  match:
    - func f() { file, _ := os.Open(name); read(file) }
  no-match:
    - func f() { file, err := os.Open(name); read(file, err) }
    - func f() { value, _ := cache.Load(name); read(value) }
