# Written by `findings init --ci %FORGE%`.
name: Findings

on:
  pull_request:
  push:
    branches: [%BRANCH%]

env:
  # If this variable is set, it outranks the action's `source`.
  FINDINGS_SOURCE: ${{ vars.FINDINGS_SOURCE }}

concurrency:
  group: findings-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # This job runs the pull request's code, so it must never get a secret.
  # The server may ignore `permissions`, but a fork's job always has a read-only token.
  gate:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.%FORGE%/actions/findings
        with:
          task: set-up
      # Here, install what your test proofs and scanners need, and bring other reports in with `findings import`.
      - uses: ./.%FORGE%/actions/findings
        with:
          task: gate

  # This job may write, so it runs the default branch's action and config, and only reads the pull request.
  report:
    needs: gate
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # To push refs/findings/log.
      issues: write # To post the summary.
      pull-requests: write # To post the threads.
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
          fetch-depth: 0
          persist-credentials: false
      # The default branch lacks the action until the pull request that adds it is merged.
      - if: hashFiles('.%FORGE%/actions/findings/action.yml') != ''
        uses: ./.%FORGE%/actions/findings
        with:
          task: report
          %JUDGE%judge-key: ${{ secrets.%JUDGE_KEY% }}
          # Both workflows must use the same account, since each looks for the other's comments.
          token: ${{ secrets.FINDINGS_TOKEN || github.token }}
