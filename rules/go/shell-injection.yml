id: go-shell-injection
language: go
condition: A command that is not a constant is given to a shell.
note: Run the program itself, with its arguments apart.
severity: high
category: injection
ignores: ["*_test.go"]
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: ^(exec\.Command|exec\.CommandContext)$}
    - has:
        field: arguments
        has:
          regex: ^"-c"$
          follows: {stopBy: end, regex: '^"(/[a-z/]*/)?(ba|z|da)?sh"$'}
          precedes:
            stopBy: end
            nthChild: {position: 1, reverse: true}
            not: {any: [{kind: interpreted_string_literal}, {kind: raw_string_literal}]}
examples:
  match:
    - func f() { exec.Command("sh", "-c", "tar xf "+name) }
  no-match:
    - func f() { exec.Command("tar", "xf", name) }
    - func f() { exec.Command("sh", "-c", "ls | wc") }
