id: javascript-async-for-each
language: [javascript, typescript, tsx]
condition: "`forEach` drops the promises of its async callback: nothing waits for them or sees them fail."
note: Use `for … of`, or `Promise.all` with `map`.
severity: medium
category: unchecked-result
metadata: {widens: "d33cd4b48544fbcb"}
rule:
  kind: call_expression
  all:
    - any:
        - has: {field: function, has: {field: property, regex: ^forEach$}}
        - has: {field: function, has: {field: property, regex: ^map$}}
          inside: {kind: expression_statement}
    - has:
        field: arguments
        has: {nthChild: 1, any: [{kind: arrow_function}, {kind: function_expression}], regex: ^async}
examples:
  match:
    - orders.forEach(async (order) => { await save(order); });
    - orders.map(async (order) => { await save(order); });
  no-match:
    - await Promise.all(orders.map(async (order) => { await save(order); }));
    - await Promise.all(orders.map(async (order) => save(order)));
    - orders.forEach((order) => print(order));
