id: javascript-html-injection
language: [javascript, typescript, tsx]
condition: HTML is built from strings and put into the page.
note: Set `textContent`, build the elements, or sanitise the markup.
severity: high
category: injection
rule:
  any:
    - any: [{kind: assignment_expression}, {kind: augmented_assignment_expression}]
      all:
        - has: {field: left, has: {field: property, regex: ^(innerHTML|outerHTML)$}}
        - has: {field: right, matches: raw-markup}
    - kind: call_expression
      all:
        - has: {field: function, has: {field: property, regex: ^insertAdjacentHTML$}}
        - has: {field: arguments, has: {nthChild: 2, matches: raw-markup}}
utils:
  raw-markup:
    not: {regex: '(?i)sanitiz|escape|purify'}
    any:
      - {kind: template_string, has: {kind: template_substitution}}
      - kind: binary_expression
        all:
          - has: {field: operator, regex: ^\+$}
          - has: {kind: identifier, stopBy: end}
examples:
  match:
    - row.innerHTML = `<td>${comment.text}</td>`;
    - list.innerHTML += "<li>" + name + "</li>";
    - list.insertAdjacentHTML("beforeend", `<li>${name}</li>`);
  no-match:
    - row.textContent = `${comment.text}`;
    - row.innerHTML = "";
    - row.innerHTML = `<td>${escapeHtml(comment.text)}</td>`;
