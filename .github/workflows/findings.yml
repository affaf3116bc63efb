# Written by `findings init --ci github`.
name: Findings

on:
  pull_request:
  merge_group:
  push:
    branches: ["main"]

permissions: {}

env:
  # If this variable is set, it outranks the action's `source`. A fork's pull request never gets it.
  FINDINGS_SOURCE: ${{ vars.FINDINGS_SOURCE }}

concurrency:
  group: findings-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # This job runs the pull request's code, so it must never get a write permission or a secret.
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/findings
        with:
          task: set-up
      # Here, install what your test proofs and scanners need, and bring other reports in with `findings import`.
      - uses: ./.github/actions/findings
        with:
          task: gate

  # This job may write, so it runs the default branch's action and config, and only reads the pull request.
  report:
    needs: gate
    if: ${{ !cancelled() && github.event_name != 'merge_group' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # To push refs/findings/log, and to resolve threads.
      pull-requests: write # To post the summary and the threads.
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      # The default branch lacks the action until the pull request that adds it is merged.
      - if: hashFiles('.github/actions/findings/action.yml') != ''
        uses: ./.github/actions/findings
        with:
          task: report
          # judge-key: ${{ secrets.JUDGE_API_KEY }}
