id: python-mutable-default
language: python
condition: A parameter's default is a collection that the function changes, so calls leak into each other.
note: Default to `None`, and create the object in the body.
severity: medium
category: correctness
metadata: {widens: "3d5813fcd74bb8d7"}
rule:
  any: [{kind: default_parameter}, {kind: typed_default_parameter}]
  all:
    - has: {field: name, pattern: $NAME}
    - has:
        field: value
        regex: '^([\[{]|(\w+\.)?(list|dict|set|bytearray|defaultdict|deque|Counter|OrderedDict)\()'
    - inside:
        precedes:
          stopBy: end
          kind: block
          has:
            stopBy: end
            any:
              - kind: attribute
                all:
                  - has: {field: object, pattern: $NAME}
                  - has: {field: attribute, regex: ^(append|extend|insert|add|update|setdefault)$}
              - pattern: $NAME[$KEY] = $VALUE
              - pattern: $NAME += $VALUE
examples:
  match:
    - |
      def add(item, items=[]):
          items.append(item)
    - |
      def add(item, items=[]):
          items += [item]
    - |
      def count(word, counts={"": 0}):
          counts[word] = 1
  no-match:
    - |
      def add(item, items=None):
          items.append(item)
    - |
      def total(items=[]):
          return sum(items)
