# Written by `findings init --ci github`.
name: Findings replies

on:
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
  pull_request_review:
    types: [submitted]

permissions: {}

env:
  # If this variable is set, it outranks the action's `source`.
  FINDINGS_SOURCE: ${{ vars.FINDINGS_SOURCE }}

jobs:
  # This job checks out the default branch, and only reads the pull request. The command checks who may write.
  # For a review or a thread of a fork's pull request, GitHub gives no write token.
  replies:
    if: >-
      (github.event.issue.pull_request || github.event.pull_request.head.repo.full_name == github.repository)
      && github.event.sender.type != 'Bot'
      && contains(github.event.comment.body || github.event.review.body, '/findings')
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # A run handles every reply that waits, so none is lost when GitHub drops a queued run.
    concurrency: findings-replies-${{ github.event.issue.number || github.event.pull_request.number }}
    permissions:
      actions: read # To get the findings of a fork, which only its gate job has.
      contents: write # To push refs/findings/log, and to resolve threads.
      pull-requests: write # To answer.
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/findings
        with:
          task: replies
