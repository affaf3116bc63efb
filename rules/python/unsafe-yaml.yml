id: python-unsafe-yaml
language: python
condition: YAML is loaded with a loader that can build any Python object.
note: Use `yaml.safe_load`.
severity: high
category: deserialization
rule:
  kind: call
  has:
    field: function
    regex: ^(yaml\.load|yaml\.load_all|yaml\.unsafe_load|yaml\.unsafe_load_all)$
  not:
    # A loader of the project's own is nearly always derived from the safe one.
    has:
      field: arguments
      has: {nthChild: 2, not: {regex: '\b(C|Unsafe|CUnsafe)?Loader$'}}
examples:
  match:
    - config = yaml.load(stream)
    - yaml.load(stream, Loader=yaml.Loader)
  no-match:
    - yaml.safe_load(stream)
    - yaml.load(stream, Loader=yaml.CSafeLoader)
    - yaml.load(stream, Loader=UniqueKeyLoader)
