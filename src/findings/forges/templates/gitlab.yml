# Written by `findings init --ci gitlab`.
#
# It needs the CI/CD variable GITLAB_TOKEN: a project access token with the role Developer and the scopes `api`
# and `write_repository`. Make it masked and not protected, and limit it to the environment `findings`.

.findings:
  image: python:3.12
  stage: test
  inherit:
    default: [tags]
  variables:
    # Where pip gets findings, as a URL or as a path in this repository.
    FINDINGS_SOURCE: %SOURCE%

# Only the one command goes on PATH, so that tests keep the project's own Python.
.findings-install:
  script:
    - &install |
      : "${FINDINGS_SOURCE:?Set the CI/CD variable FINDINGS_SOURCE to where pip gets findings.}"
      tool=$(mktemp -d)
      python3 -I -m venv "$tool/venv"
      "$tool/venv/bin/pip" install --quiet --disable-pip-version-check -- "$FINDINGS_SOURCE"
      ln -s "$tool/venv/bin/findings" "$tool"
      export PATH="$tool:$PATH"

# A job that may write works in a new clone of the default branch, and only reads the merge request.
.findings-writer:
  extends: .findings
  environment:
    name: findings
    action: prepare
  variables:
    GIT_STRATEGY: none
  before_script:
    # git asks the environment for the token, so it is never on disk.
    - |
      cd "$(mktemp -d)"
      git clone --quiet --branch "$CI_DEFAULT_BRANCH" --config credential.helper= --config \
        "credential.$CI_SERVER_URL.helper=!f() { echo username=gitlab-ci-token; echo \"password=\${GITLAB_TOKEN:-\$CI_JOB_TOKEN}\"; }; f" \
        "$CI_PROJECT_URL.git" .
    - *install
    - findings sync --pull-only

# GitLab starts no pipeline for a comment, so replies are applied at the start of the next one.
findings-replies:
  extends: .findings-writer
  needs: []
  allow_failure: true
  resource_group: findings-$CI_MERGE_REQUEST_IID
  rules:
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_EVENT_TYPE != "merge_train"
  script:
    - |
      if [ -n "${GITLAB_TOKEN:-}" ]; then
        findings replies --sync
      fi

# It runs the merge request's code, so it must never get the token.
findings-gate:
  extends: .findings
  needs:
    - job: findings-replies
      optional: true
  rules:
    - if: $CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_STRATEGY: clone
    GIT_DEPTH: "0"
  before_script:
    - |
      if [ -n "${GITLAB_TOKEN:-}" ]; then
        echo "This job must not see GITLAB_TOKEN. Limit that variable to the environment 'findings'."
        exit 2
      fi
    - *install
    - findings sync --pull-only
    # Here, install what your test proofs need, and bring findings in with `findings scan` or `findings import`.
  script:
    - |
      status=0
      report=$(mktemp)
      if base=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-} && [ -n "$base" ]; then
        git fetch --quiet origin "+refs/heads/$base:refs/remotes/origin/$base"
        findings revalidate --base "origin/$base" --format gitlab > "$report" || status=$?
      else
        findings revalidate --fail-on none --format gitlab > "$report" || status=$?
      fi
      findings handover write findings-handover.json
      cp "$report" findings-code-quality.json
      exit "$status"
  artifacts:
    when: always
    expire_in: 1 week
    paths: [findings-handover.json]
    reports:
      codequality: findings-code-quality.json

findings-report:
  extends: .findings-writer
  needs: [findings-gate]
  resource_group: findings-$CI_MERGE_REQUEST_IID
  rules:
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_EVENT_TYPE != "merge_train"
      when: always
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  script:
    - |
      findings handover take "$CI_PROJECT_DIR/findings-handover.json" --commit "$CI_COMMIT_SHA"
      if [ -n "${GITLAB_TOKEN:-}" ]; then
        findings sync
      else
        echo "Without GITLAB_TOKEN, nothing is shared or posted."
      fi
      if [ -n "${CI_MERGE_REQUEST_IID:-}" ]; then
        findings summary --base "origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" --commit "$CI_COMMIT_SHA" --post --format text
      fi
