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
- id: findings-rebase
  name: findings (rebase, cherry-pick, revert)
  description: The same check for the commits on which git runs no pre-commit hook.
  entry: findings staged --only-replayed
  language: python
  pass_filenames: false
  always_run: true
  stages: [prepare-commit-msg]
  minimum_pre_commit_version: 3.2.0
