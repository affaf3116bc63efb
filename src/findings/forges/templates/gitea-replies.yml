# Written by `findings init --ci %FORGE%`.
name: Findings replies

# A reply in a thread starts no workflow, so it is applied at the next comment, review or push.
on:
  issue_comment:
    types: [created]
  pull_request_review:
  pull_request:
    types: [synchronize]

env:
  # If this variable is set, it outranks the action's `source`.
  FINDINGS_SOURCE: ${{ vars.FINDINGS_SOURCE }}

concurrency:
  group: findings-replies-${{ github.event.issue.number || github.event.pull_request.number }}

jobs:
  # This job checks out the default branch, and only reads the pull request. The command checks who may write.
  replies:
    if: >-
      github.event.issue.pull_request
      || (github.event_name != 'issue_comment' && github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    permissions:
      contents: write # To push refs/findings/log.
      issues: write # To answer.
      pull-requests: write # To answer in a thread.
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - if: hashFiles('.%FORGE%/actions/findings/action.yml') != ''
        uses: ./.%FORGE%/actions/findings
        with:
          task: replies
          # If a team has read-only access, only an administrator's token can find out who may write.
          token: ${{ secrets.FINDINGS_TOKEN || github.token }}
