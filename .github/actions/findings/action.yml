# Written by `findings init --ci github`.
name: findings
description: Check review findings, and report on them in a pull request.

inputs:
  task:
    description: >-
      `gate` scans the code and runs the proofs, and belongs in a job that cannot write.
      `report` and `replies` need a write token, and a checkout of the default branch.
      `set-up` only installs the command and fetches the findings. The first task of a job always does that.
    default: gate
  source:
    description: Where pip gets findings, as a URL or as a path in this repository.
    default: "./"
  token:
    description: The token for git and for the API. No proof gets it.
    default: ${{ github.token }}
  judge-key:
    description: The key for the config's judge. Only the step that asks the judge gets it.
    default: ""

runs:
  using: composite
  steps:
    - name: Refuse an unknown task
      if: inputs.task != 'set-up' && inputs.task != 'gate' && inputs.task != 'report' && inputs.task != 'replies'
      shell: bash
      run: echo "The task must be set-up, gate, report or replies." && exit 2

    - id: python
      if: env.FINDINGS_READY != 'true'
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install findings
      if: env.FINDINGS_READY != 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SOURCE: ${{ env.FINDINGS_SOURCE || inputs.source }}
      # Only the one command goes on PATH, so that tests keep the project's own Python.
      # On a self-hosted runner, our Python finds its shared library only through LD_LIBRARY_PATH.
      run: |
        library="$(dirname "$(dirname "$PYTHON")")/lib"
        export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$library"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/findings-venv"
        "$RUNNER_TEMP/findings-venv/bin/pip" install --quiet --disable-pip-version-check -- "$SOURCE"
        mkdir "$RUNNER_TEMP/findings-bin"
        cat > "$RUNNER_TEMP/findings-bin/findings" <<END
        #!/bin/sh
        export LD_LIBRARY_PATH="\${LD_LIBRARY_PATH:+\$LD_LIBRARY_PATH:}$library"
        exec "$RUNNER_TEMP/findings-venv/bin/findings" "\$@"
        END
        chmod +x "$RUNNER_TEMP/findings-bin/findings"
        echo "$RUNNER_TEMP/findings-bin" >> "$GITHUB_PATH"

    - name: Fetch the findings
      if: env.FINDINGS_READY != 'true'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      # git asks each step's environment for the token, so it is never on disk.
      run: |
        git config "credential.$GITHUB_SERVER_URL.helper" \
          "!f() { echo username=x-access-token; echo \"password=\$GITHUB_TOKEN\"; }; f"
        findings sync --pull-only
        echo FINDINGS_READY=true >> "$GITHUB_ENV"

    - id: gate
      name: Scan the code and run the proofs
      if: inputs.task == 'gate'
      shell: bash
      env:
        BASE: ${{ github.event.merge_group.base_sha || (github.base_ref && format('origin/{0}', github.base_ref)) }}
      run: |
        if [ -n "$BASE" ]; then
          findings scan --base "$BASE"
          findings revalidate --base "$BASE" --changed --format github
        else
          findings scan
          findings revalidate --fail-on none --format github
        fi

    - id: evidence
      name: Write down the evidence
      if: ${{ !cancelled() && steps.gate.outcome != 'skipped' }}
      shell: bash
      run: findings handover write "$RUNNER_TEMP/findings-handover/handover.json"

    - if: ${{ !cancelled() && steps.evidence.outcome == 'success' }}
      uses: actions/upload-artifact@v6
      with:
        name: findings-handover
        path: ${{ runner.temp }}/findings-handover
        retention-days: 7
        overwrite: true

    - if: inputs.task == 'report'
      uses: actions/download-artifact@v7
      with:
        name: findings-handover
        path: ${{ runner.temp }}/findings-handover

    - name: Check the evidence
      if: inputs.task == 'report'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: findings handover take "$RUNNER_TEMP/findings-handover/handover.json" --commit "$GITHUB_SHA"

    # This step needs a `judge` in the config. If a call fails, its finding only stays pending.
    # - name: Ask the judge
    #   if: inputs.task == 'report' && github.event.pull_request.head.repo.full_name == github.repository
    #   shell: bash
    #   env:
    #     JUDGE_API_KEY: ${{ inputs.judge-key }}
    #   run: findings judge --base "origin/$GITHUB_BASE_REF" --commit "$GITHUB_SHA" || true

    - name: Share the evidence, and post the summary and the threads
      if: inputs.task == 'report'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        FROM_FORK: ${{ github.base_ref != '' && github.event.pull_request.head.repo.full_name != github.repository }}
      run: |
        if [ "$FROM_FORK" != true ]; then
          findings sync
        fi
        if [ -n "$GITHUB_BASE_REF" ]; then
          findings summary --base "origin/$GITHUB_BASE_REF" --commit "$GITHUB_SHA" --post --threads --format text
          if [ "$FROM_FORK" != true ]; then
            findings sync # Shares which threads people have resolved by hand.
          fi
        fi

    - name: Apply the replies
      if: inputs.task == 'replies'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: findings replies --sync
