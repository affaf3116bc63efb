id: java-connection-without-timeout
language: java
condition: A connection is opened and read from with no read time-out, so a silent server blocks it for ever.
note: Call `setConnectTimeout` and `setReadTimeout`.
severity: medium
category: timeout
ignores: ["**/src/test/**", "*Test.java"]
metadata: {widens: "4db82d6c08e55344"}
rule:
  pattern: $URL.openConnection($$$)
  inside:
    stopBy: end
    kind: method_declaration
    regex: \.(getResponseCode|getInputStream)\(
    not: {has: {stopBy: end, pattern: $CONNECTION.setReadTimeout($$$), not: {regex: \(0\)$}}}
examples:
  match:
    - class A { int f() { var c = (HttpURLConnection) url.openConnection(); return c.getResponseCode(); } }
    - class A { int f() { var c = url.openConnection(); c.setReadTimeout(0); return c.getResponseCode(); } }
  no-match:
    - class A { int f() { var c = url.openConnection(); c.setReadTimeout(500); return c.getResponseCode(); } }
    - class A { URLConnection f() { return url.openConnection(); } }
