# Written by `findings init --ci github`.
name: Findings

on:
  pull_request:
  merge_group:
  push:
    branches: ["main"]

permissions: {}

env:
  # If this variable is set, it outranks the action's `source`.
  FINDINGS_SOURCE: ${{ vars.FINDINGS_SOURCE }}

concurrency:
  group: findings-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # It runs the pull request's code, so it must never get a write permission or a secret.
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/findings
        with:
          task: set-up
      # Here, install what your test proofs need, and bring findings in with `findings scan` or `findings import`.
      - uses: ./.github/actions/findings
        with:
          task: gate

  # It may write, so it takes the action and the config from the default branch, and only reads the pull request.
  report:
    needs: gate
    if: ${{ !cancelled() && github.event_name != 'merge_group' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # To push refs/findings/log.
      pull-requests: write # To post the summary.
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      # The action is not there yet for the pull request that adds it.
      - if: hashFiles('.github/actions/findings/action.yml') != ''
        uses: ./.github/actions/findings
        with:
          task: report
