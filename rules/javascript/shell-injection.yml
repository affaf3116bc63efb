id: javascript-shell-injection
language: [javascript, typescript, tsx]
condition: A shell command is built from strings.
note: Use `execFile` or `spawn` with a list of arguments.
severity: high
category: injection
rule:
  kind: call_expression
  all:
    - has: {field: function, regex: '^((child_?[pP]rocess|cp|shell|require\(.(node:)?child_process.\))\.)?exec(Sync)?$'}
    - has: {field: function, regex: exec}
    - has: {field: arguments, has: {nthChild: 1, matches: built-string}}
utils:
  built-string:
    any:
      - {kind: template_string, has: {kind: template_substitution}}
      - kind: binary_expression
        all:
          - has: {field: operator, regex: ^\+$}
          - has: {kind: identifier, stopBy: end}
examples:
  match:
    - exec(`tar xf ${name}`, done);
    - child_process.execSync("rm " + path);
  no-match:
    - execFile("tar", ["xf", name], done);
    - const found = pattern.exec(`${prefix}x`);
    - execSync("git status");
