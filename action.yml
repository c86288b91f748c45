name: docmuster check
description: Check Markdown documents against a brief, with annotations and a job summary.
inputs:
  brief:
    description: The brief, as JSON, TOML or YAML.
    required: true
  paths:
    description: Files, folders or globs, one on each line.
    default: .
  exclude:
    description: Globs to leave out, one on each line.
    default: ""
  baseline:
    description: A file of known findings, which do not fail.
    default: ""
  changed-since:
    description: Check only the files that differ from where this ref and HEAD part.
    default: ""
  reports:
    description: Report files to write, one on each line. The extension picks the format.
    default: ""
  program:
    description: A docmuster that is installed already. Without one it is built, and cached.
    default: ""
runs:
  using: composite
  # Inputs reach the shell only as variables, so none can become a command.
  steps:
    - id: source
      if: inputs.program == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.* runner/Cargo.toml runner/build.rs runner/{src,check,document,engine,server} -type f -exec git hash-object {} + |
          sort | git hash-object --stdin)
        echo "key=docmuster-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$digest" >> "$GITHUB_OUTPUT"
    - id: cache
      if: inputs.program == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/docmuster
        key: ${{ steps.source.outputs.key }}
    - id: build
      if: inputs.program == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # From the action's own folder, where the checked project's cargo and rustup settings have no say.
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --force --path runner --root "$RUNNER_TEMP/docmuster"
    # Now, since `actions/cache` saves nothing from a job that fails.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/docmuster
        key: ${{ steps.source.outputs.key }}
    - id: check
      shell: bash
      env:
        BRIEF: ${{ inputs.brief }}
        PATHS: ${{ inputs.paths }}
        EXCLUDE: ${{ inputs.exclude }}
        BASELINE: ${{ inputs.baseline }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        REPORTS: ${{ inputs.reports }}
        PROGRAM: ${{ inputs.program }}
      run: |
        summary=$(mktemp -d "$RUNNER_TEMP/summary.XXXXXX")/summary.md
        set -- --brief="$BRIEF" --format=github --report="$summary"
        [ -z "$BASELINE" ] || set -- "$@" --baseline="$BASELINE"
        [ -z "$CHANGED_SINCE" ] || set -- "$@" --changed-since="$CHANGED_SINCE"
        # Lists are split at line ends only, and their globs are docmuster's to expand.
        set -f
        IFS='
        '
        for glob in $EXCLUDE; do set -- "$@" --exclude="$glob"; done
        for report in $REPORTS; do set -- "$@" --report="$report"; done
        set -- "$@" --
        for path in $PATHS; do set -- "$@" "$path"; done
        status=0
        "${PROGRAM:-$RUNNER_TEMP/docmuster/bin/docmuster}" check "$@" || status=$?
        [ ! -f "$summary" ] || cat "$summary" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
