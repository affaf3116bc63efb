id: javascript-unvalidated-redirect
language: [javascript, typescript, tsx]
condition: A response redirects to an address that comes straight from the request.
note: Check the address against the allowed ones first.
severity: medium
category: validation
rule:
  pattern: $RESPONSE.redirect($$$)
  has:
    field: arguments
    has: {regex: '^req(uest)?\.(query|body|params)\b'}
examples:
  match:
    - res.redirect(req.query.next);
  no-match:
    - res.redirect(allowed(req.query.next));
    - res.redirect("/home");
