name: driftgate
description: Fails a change that brings in a retired field or an unknown reason token.
branding: { icon: shield, color: blue }

inputs:
  base:
    description: The revision to compare with. By default it comes from the event.
    default: ""
  config:
    description: A file to use in place of driftgate.toml.
    default: ""
  deny-warnings:
    description: Set to true to fail on warnings too.
    default: "false"

runs:
  using: composite
  steps:
    - name: Identify this version of driftgate
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock src rules -type f | sort | xargs cat | git hash-object --stdin)
        echo "key=driftgate-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$hash" >> "$GITHUB_OUTPUT"

    - name: Restore the binary
      id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/driftgate
        key: ${{ steps.source.outputs.key }}

    - name: Build the binary
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      # Away from the checkout, whose toolchain file is not meant for this build.
      working-directory: ${{ runner.temp }}
      run: |
        if ! command -v cargo > /dev/null; then
          echo "::error::Building driftgate needs Rust, which this runner lacks. Use ubuntu-latest, or install Rust first."
          exit 2
        fi
        cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/driftgate"

    # Saved now, because a cache is not saved at the end of a job that fails.
    - name: Save the binary
      if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/driftgate
        key: ${{ steps.source.outputs.key }}

    - name: Check the change
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        CONFIG: ${{ inputs.config }}
        DENY_WARNINGS: ${{ inputs.deny-warnings }}
      run: |
        check=("$RUNNER_TEMP/driftgate/bin/driftgate" check)
        if [ -n "$BASE" ]; then check+=("--base=$BASE"); else check+=(--ci); fi
        if [ -n "$CONFIG" ]; then check+=("--config=$CONFIG"); fi
        if [ "$DENY_WARNINGS" = true ]; then check+=(--deny-warnings); fi
        # GitHub drops a summary over 1 MiB. The verdict comes from the last line.
        { "${check[@]}" --format markdown 2>/dev/null || true; } | head -c 1000000 >> "$GITHUB_STEP_SUMMARY"
        "${check[@]}" --format github
