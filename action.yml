name: Namesake
description: Check Kubernetes CRDs, and changes to them, without a cluster.
branding:
  icon: tag
  color: blue

inputs:
  command:
    description: One of lint, diff, validate, test, scan and patch.
    default: lint
  paths:
    description: The command's files, directories or Go packages, one to a line.
    default: config/crd
  args:
    description: Further arguments, one to a line, such as --kube-version=1.31.
    default: ""
  base:
    description: For diff, the git revision to compare with. The default is the branch that the pull request is for.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
  format:
    description: One of github, text, json, sarif and markdown.
    default: github
  output-file:
    description: A file for the findings, in place of the log.
    default: ""
  working-directory:
    description: Where the command runs.
    default: .

# No input is written into a script: each reaches it through the environment, and stays text.
runs:
  using: composite
  steps:
    - id: download
      name: Download Namesake
      shell: bash
      env:
        NAMESAKE_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/hack/action/download.sh"

    # The next three steps are for a revision that is no release.
    - id: cache
      name: Restore Namesake
      if: steps.download.outputs.released != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/namesake-bin
        key: ${{ steps.download.outputs.cache-key }}

    - name: Build Namesake
      if: steps.download.outputs.released != 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/hack/action/build.sh"

    # Saved now, because the cache action's own last step is skipped in a job that findings have failed.
    - name: Save Namesake
      if: steps.download.outputs.released != 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/namesake-bin
        key: ${{ steps.download.outputs.cache-key }}

    - name: Run Namesake
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        NAMESAKE_COMMAND: ${{ inputs.command }}
        NAMESAKE_PATHS: ${{ inputs.paths }}
        NAMESAKE_ARGS: ${{ inputs.args }}
        NAMESAKE_BASE: ${{ inputs.base }}
        NAMESAKE_FORMAT: ${{ inputs.format }}
        NAMESAKE_OUTPUT_FILE: ${{ inputs.output-file }}
      run: |
        echo "$RUNNER_TEMP/namesake-bin" >>"$GITHUB_PATH"
        bash "$GITHUB_ACTION_PATH/hack/action/run.sh" "$RUNNER_TEMP/namesake-bin/namesake"
