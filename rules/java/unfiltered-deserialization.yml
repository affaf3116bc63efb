id: java-unfiltered-deserialization
language: java
condition: Objects are deserialized with no filter, which runs code if somebody else wrote the data.
note: Call `setObjectInputFilter`, or use a format that holds only data.
severity: high
category: deserialization
ignores: ["**/src/test/**", "*Test.java"]
metadata: {widens: "c234f2b16c3b1c20"}
rule:
  any: [{pattern: new ObjectInputStream($$$)}, {pattern: new java.io.ObjectInputStream($$$)}]
  not:
    any:
      - has: {kind: class_body}
      - inside:
          stopBy: end
          kind: method_declaration
          has: {stopBy: end, pattern: $STREAM.setObjectInputFilter($$$)}
examples:
  match:
    - class A { Object f() { return new ObjectInputStream(socket.getInputStream()).readObject(); } }
    - class A { Object f() { return new java.io.ObjectInputStream(data).readObject(); } }
  no-match:
    - class A { void f() { var in = new ObjectInputStream(data); in.setObjectInputFilter(allowed); } }
