# The settings of findings. Each is optional: a line that is commented out shows the default.
# A pull request is judged by the copy on its base branch, so it cannot loosen its own gate.

## What fails `findings revalidate`: any of reappeared, new, stale, open and pending-revalidation, or none.
# gate:
#   fail_on: [reappeared]
#   min_severity: info

## From which severity a dismissal needs a note, and from which it needs a second person.
# dismissals:
#   note_from: null
#   approval_from: null

## Test proofs that may run although nobody typed them in this clone, as in CI. An entry such as
## `python -m pytest` permits that command followed by the names of tests.
# proofs:
#   allow: []
#   timeout: 300
#   jobs: 1

## More folders of rules than .findings/rules, and the ids of rules to leave out.
# rules:
#   folders: []
#   disabled: []

## What `findings scan` skips, and the scanners that it runs, such as
## {name: ruff, command: ruff check --output-format sarif}.
# scan:
#   exclude: []
#   scanners: []

## Where `findings sync` keeps the shared log. Whoever can read it can read the findings.
# sync:
#   ref: refs/findings/log

## What an agent may decide without a person. Otherwise it only proposes.
# agents:
#   may_dismiss: false
#   may_review: false

## The model that `findings judge` asks about prose findings: a `tool` (claude, codex or llm), a
## `command` of your own, or the `url` and `model` of an OpenAI-compatible server.
# judge:
#   tool: null
#   close: earned
