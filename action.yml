name: warplint
description: Find synchronisation bugs in GPU kernels, annotate them, and upload SARIF
branding:
  icon: git-merge
  color: green

inputs:
  paths:
    description: Files and folders to check, one on each line
    default: .
  args:
    description: More arguments, quoted as in a shell, such as `--baseline base.json -- -arch=sm_90a`
    default: ""
  wheel:
    description: The path or URL of a warplint wheel. By default, that of this action's release
    default: ""
  upload-sarif:
    description: Whether to upload to code scanning, for which the job needs `security-events` access
    default: "true"
  category:
    description: Tells apart several uploads for one commit
    default: warplint

outputs:
  exit-status:
    description: 0 if nothing failed the check, 1 if a finding did, 2 for bad usage or input
    value: ${{ steps.lint.outputs.exit-status }}
  sarif-file:
    description: The path of the SARIF log
    value: ${{ steps.lint.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Install warplint
      shell: bash
      env:
        WARPLINT_WHEEL: ${{ inputs.wheel }}
        ACTION_REPOSITORY: ${{ github.action_repository || github.repository }}
      run: |
        "$GITHUB_ACTION_PATH/ci/install-wheel" "$RUNNER_TEMP/warplint" "$GITHUB_SERVER_URL/$ACTION_REPOSITORY"
        echo "$RUNNER_TEMP/warplint/bin" >>"$GITHUB_PATH"

    - name: Lint
      id: lint
      shell: bash
      env:
        WARPLINT_PATHS: ${{ inputs.paths }}
        WARPLINT_ARGS: ${{ inputs.args }}
      run: python3 "$GITHUB_ACTION_PATH/ci/action/lint.py"

    - name: Upload SARIF
      if: inputs.upload-sarif == 'true' && steps.lint.outputs.sarif-file != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.lint.outputs.sarif-file }}
        category: ${{ inputs.category }}

    - name: Pass or fail
      shell: bash
      env:
        STATUS: ${{ steps.lint.outputs.exit-status }}
      run: exit "$STATUS"
