id: go-empty-error-branch
language: go
condition: An error is tested and then dropped, with no word of why.
note: Return it, log it, or say in a comment why it doesn't matter.
severity: medium
category: error-handling
rule:
  kind: if_statement
  all:
    - has: {field: condition, regex: ^err\s*!=\s*nil$}
    - has: {field: consequence, regex: '^\{\s*\}$'}
  not: {has: {field: alternative, regex: .}}
examples:
  match:
    - |
      func f() {
          if err := save(); err != nil {
          }
      }
  no-match:
    - |
      func f() error {
          if err := save(); err != nil {
              return err
          }
          return nil
      }
