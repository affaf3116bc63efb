# Written by `findings init --ci gitlab`.
#
# These jobs need the CI/CD variable GITLAB_TOKEN: an access token with the role Developer and the scopes `api`
# and `write_repository`. Use a project access token. The Free tier of GitLab.com has none, so there use the
# personal access token of an account that exists only for this. Make the variable masked and not protected,
# and limit it to the environment `findings`.
#
# The jobs join the kind of pipeline that the project already has. A merge request pipeline with only these jobs
# would hide the project's own tests from "Pipelines must succeed".

.findings:
  image: python:3.12
  stage: %STAGE%
  inherit:
    default: [tags]
  variables:
    # Where pip gets findings, as a URL or as a path in this repository.
    FINDINGS_SOURCE: %SOURCE%
    # The path of the project that holds the findings, for the branch pipelines of its forks.
    FINDINGS_PROJECT: %PROJECT%%RULES%

# Sets $upstream to the project that is merged into, and $base to the target branch, if there is one.
# A branch pipeline is not told the target branch, and compares with the default branch.
.findings-context:
  script:
    - &context |
      if [ -n "${CI_COMMIT_TAG:-}" ]; then
        exit 0
      fi
      upstream=${CI_MERGE_REQUEST_PROJECT_URL:-$CI_PROJECT_URL}
      base=${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}
      if [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then
        base=
      fi
      # git asks the environment for the token, so the token is never on disk.
      helper="!f() { echo username=gitlab-ci-token; echo \"password=\${GITLAB_TOKEN:-\$CI_JOB_TOKEN}\"; }; f"
      settings=("credential.helper=" "credential.$CI_SERVER_URL.helper=$helper")
      if [ -n "${CI_SERVER_TLS_CA_FILE:-}" ]; then
        settings+=("http.$CI_SERVER_URL.sslCAInfo=$CI_SERVER_TLS_CA_FILE")
      fi

# Only the one command goes on PATH, so that tests keep the project's own Python.
.findings-install:
  script:
    - &install |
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
  resource_group: findings-$CI_COMMIT_REF_SLUG
  before_script:
    - *context
    - |
      if [ -z "${GITLAB_TOKEN:-}" ]; then
        echo "Without GITLAB_TOKEN, as in a fork's pipeline, nothing is shared or posted."
        exit 0
      fi
      if [ "${CI_MERGE_REQUEST_EVENT_TYPE:-}" = merge_train ]; then
        exit 0
      fi
      merge_request=${base:+${CI_MERGE_REQUEST_IID:-${CI_OPEN_MERGE_REQUESTS:-}}}
      if [ -z "$merge_request" ] && [ "$CI_JOB_NAME" = findings-replies ]; then
        echo "There is no merge request, and so no reply."
        exit 0
      fi
      cd "$(mktemp -d)"
      git clone --quiet --branch "$CI_DEFAULT_BRANCH" "${settings[@]/#/--config=}" "$upstream.git" .
      if [ ! -f .gitlab/findings.yml ]; then
        echo "Nothing is shared or posted until these jobs are on the default branch."
        exit 0
      fi
    - *install
    - findings sync --pull-only

# GitLab starts no pipeline for a comment, so replies are applied at the start of the next one.
findings-replies:
  extends: .findings-writer
  needs: []
  allow_failure: true
  script:
    - findings replies --sync

# This job runs the merge request's code, so it must never get the token.
findings-gate:
  extends: .findings
  needs: [findings-replies]
  variables:
    GIT_STRATEGY: clone
    GIT_DEPTH: "0"
  before_script:
    - *context
    - |
      if [ -n "${GITLAB_TOKEN:-}" ]; then
        echo "This job must not see GITLAB_TOKEN. Limit that variable to the environment 'findings'."
        exit 2
      fi
      # A fork has neither the findings nor the current target branch.
      if [ -n "$base" ] && [ -n "${CI_COMMIT_BRANCH:-}" ] && [[ $upstream != *"$FINDINGS_PROJECT" ]]; then
        upstream=$CI_SERVER_URL/$FINDINGS_PROJECT
      fi
      git remote set-url origin "$upstream.git"
      for setting in "${settings[@]}"; do
        git config --add "${setting%%=*}" "${setting#*=}"
      done
    - *install
    - findings sync --pull-only
    # Here, install what your test proofs and scanners need, and bring other reports in with `findings import`.
  script:
    - |
      status=0
      report=$(mktemp)
      if [ -n "$base" ]; then
        git fetch --quiet origin "+refs/heads/$base:refs/remotes/origin/$base"
        findings scan --base "origin/$base"
        findings revalidate --base "origin/$base" --format gitlab > "$report" || status=$?
      else
        findings scan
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
  when: always
  script:
    - |
      findings handover take "$CI_PROJECT_DIR/findings-handover.json" --commit "$CI_COMMIT_SHA"
      # This needs a `judge` in the config, and its key in the variable %JUDGE_KEY%, limited like GITLAB_TOKEN.
      %JUDGE%[ -z "$merge_request" ] || findings judge --base "origin/$base" --commit "$CI_COMMIT_SHA" || true
      findings sync
      if [ -n "$merge_request" ]; then
        findings summary --base "origin/$base" --commit "$CI_COMMIT_SHA" --post --threads --format text
        findings sync # Shares which threads people have resolved by hand.
      fi
