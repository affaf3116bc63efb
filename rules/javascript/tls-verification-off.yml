id: javascript-tls-verification-off
language: [javascript, typescript, tsx]
condition: A TLS client is told not to verify the server's certificate.
note: Give it the authority's certificate as `ca` instead.
severity: high
category: transport-security
ignores: ["**/test/**", "**/tests/**", "**/__tests__/**", "*.test.*", "*.spec.*"]
rule:
  kind: pair
  all:
    - has: {field: key, regex: rejectUnauthorized}
    - has: {field: value, kind: "false"}
examples:
  match:
    - |
      const agent = new https.Agent({ rejectUnauthorized: false });
  no-match:
    - |
      const agent = new https.Agent({ rejectUnauthorized: true, ca });
