id: python-unchecked-subprocess
language: python
condition: A command's exit status is ignored, so its failure goes unnoticed.
note: Pass `check=True`, or look at `returncode`.
severity: low
category: unchecked-result
rule:
  kind: call
  inside: {kind: expression_statement}
  has: {field: function, regex: ^(subprocess\.run|subprocess\.call)$}
  not:
    has:
      field: arguments
      has:
        any:
          - kind: dictionary_splat
          - {kind: keyword_argument, has: {field: name, regex: ^check$}}
examples:
  match:
    - subprocess.run(["make", "install"])
  no-match:
    - subprocess.run(["make", "install"], check=True)
    - done = subprocess.run(["make", "install"])
