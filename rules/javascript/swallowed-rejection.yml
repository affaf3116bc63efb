id: javascript-swallowed-rejection
language: [javascript, typescript, tsx]
condition: A promise's rejection is dropped, with no word of why.
note: Handle it, log it, or say in a comment why it doesn't matter.
severity: low
category: error-handling
rule:
  kind: call_expression
  all:
    - has: {field: function, has: {field: property, regex: ^catch$}}
    - has: {field: arguments, has: {has: {field: body, kind: statement_block, regex: '^\{\s*\}$'}}}
examples:
  match:
    - save(order).catch(() => {});
  no-match:
    - save(order).catch((error) => report(error));
