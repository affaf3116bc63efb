id: javascript-fetch-without-timeout
language: [javascript, typescript, tsx]
condition: A `fetch` has no signal, so nothing ends it when the server is silent.
note: "Pass `signal: AbortSignal.timeout(milliseconds)`."
severity: low
category: timeout
ignores: ["**/test/**", "**/tests/**", "**/__tests__/**", "*.test.*", "*.spec.*"]
metadata: {widens: "aedaadf2474063e6"}
rule:
  kind: call_expression
  has: {field: function, regex: ^(fetch|window\.fetch|globalThis\.fetch)$}
  any:
    - pattern: $FETCH($URL)
      not: {has: {field: arguments, regex: '(?i)^\((\.\.\.|req(uest)?\))'}}
    - has:
        field: arguments
        has:
          nthChild: 2
          kind: object
          not:
            has:
              any: [{kind: spread_element}, {regex: '^.?signal\b', not: {regex: '^\S+\s*(undefined|null)$'}}]
examples:
  match:
    - const response = await fetch(url);
    - |
      fetch(url, { method: "POST", body });
    - window.fetch(url);
    - |
      fetch(url, { signal: undefined });
  no-match:
    - |
      fetch(url, { signal: AbortSignal.timeout(5000) });
    - fetch(url, options);
