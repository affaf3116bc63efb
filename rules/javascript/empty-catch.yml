id: javascript-empty-catch
language: [javascript, typescript, tsx]
condition: An error is caught and dropped, with no word of why.
note: Handle it, log it, or say in a comment why it doesn't matter.
severity: medium
category: error-handling
rule:
  kind: catch_clause
  has: {field: body, regex: '^\{\s*\}$'}
examples:
  match:
    - try { save(); } catch (error) {}
  no-match:
    - try { save(); } catch (error) { report(error); }
    - try { save(); } catch { /* the cache is optional */ }
