id: javascript-unvalidated-path
language: [javascript, typescript, tsx]
condition: A file is opened by a path that comes straight from the request.
note: Resolve the path and check that it lies inside the folder, or pass `root`.
severity: high
category: validation
rule:
  kind: call_expression
  all:
    - has:
        field: function
        has: {field: property, regex: ^(readFile|readFileSync|createReadStream|writeFile|writeFileSync|unlink|sendFile)$}
    - has:
        field: arguments
        not: {regex: \b(basename|root)\b}
        has: {nthChild: 1, regex: '\breq(uest)?\.(query|body|params)\b'}
examples:
  match:
    - fs.readFile(path.join(folder, req.params.name), done);
  no-match:
    - fs.readFile(path.join(folder, path.basename(req.params.name)), done);
    - |
      res.sendFile(req.params.name, { root: folder });
