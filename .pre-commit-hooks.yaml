- id: findings
  name: findings
  description: Stops a commit that brings a resolved finding back.
  entry: findings staged
  language: python
  pass_filenames: false
  always_run: true
  # Otherwise pre-commit hides the mention of open findings when the hook passes.
  verbose: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: 3.2.0
