# Written by `findings init --ci github`.
name: Findings replies

on:
  issue_comment:
    types: [created]

permissions: {}

env:
  # If this variable is set, it outranks the action's `source`.
  FINDINGS_SOURCE: ${{ vars.FINDINGS_SOURCE }}

jobs:
  # It checks out the default branch, and only reads the pull request. The command asks who may write.
  replies:
    if: >-
      github.event.issue.pull_request && github.event.comment.user.type != 'Bot'
      && contains(github.event.comment.body, '/findings')
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # A run handles every reply that waits, so none is lost when GitHub drops a queued run.
    concurrency: findings-replies-${{ github.event.issue.number }}
    permissions:
      contents: write # To push refs/findings/log.
      pull-requests: write # To answer.
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/findings
        with:
          task: replies
