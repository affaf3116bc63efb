id: javascript-tls-verification-off
language: [javascript, typescript, tsx]
condition: A TLS client is told not to verify the server's certificate.
note: Give it the authority's certificate as `ca` instead.
severity: high
category: transport-security
ignores: ["**/test/**", "**/tests/**", "**/__tests__/**", "*.test.*", "*.spec.*"]
metadata: {widens: "e5a2f1a7e6670068"}
rule:
  any:
    - kind: pair
      all:
        - has: {field: key, regex: rejectUnauthorized}
        - has: {field: value, kind: "false"}
    - pattern: $OPTIONS.rejectUnauthorized = false
    - pattern: process.env.NODE_TLS_REJECT_UNAUTHORIZED = $VALUE
      has: {field: right, regex: '^.?0.?$'}
examples:
  match:
    - |
      const agent = new https.Agent({ rejectUnauthorized: false });
    - options.rejectUnauthorized = false;
    - process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0";
  no-match:
    - |
      const agent = new https.Agent({ rejectUnauthorized: true, ca });
