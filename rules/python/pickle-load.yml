id: python-pickle-load
language: python
condition: Data is unpickled, which runs code if somebody else could write it.
note: Use a format that holds only data, such as JSON, or verify a signature first.
severity: medium
category: deserialization
ignores: ["**/tests/**", "**/test/**", "test_*.py", "*_test.py"]
metadata: {widens: "da9ac71fae48da57"}
rule:
  kind: call
  has: {field: function, regex: ^(pickle\.load|pickle\.loads|cPickle\.load|cPickle\.loads|cloudpickle\.load|cloudpickle\.loads|dill\.load|dill\.loads)$}
  not:
    has: {field: arguments, regex: dumps\(}
examples:
  match:
    - session = pickle.loads(request.cookies["session"])
    - model = cloudpickle.load(upload)
  no-match:
    - copy = pickle.loads(pickle.dumps(model))
    - session = json.loads(cookie)
