name: Validate STATE.md
description: Check a GSD project's STATE.md and history archive, and annotate each problem on its line.

inputs:
  directory:
    description: The directory that holds .planning.
    default: "."
  strict:
    description: Whether warnings, such as stale progress, fail the job.
    default: "false"
  setup-go:
    description: Whether to install Go. It stays on PATH, so turn this off in a job that sets up its own.
    default: "true"

runs:
  using: composite
  steps:
    - if: inputs.setup-go == 'true'
      uses: actions/setup-go@v5
      with:
        go-version: stable
        cache: false

    - name: Build gsd-state
      shell: bash
      run: CGO_ENABLED=0 GOWORK=off go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -o "$RUNNER_TEMP/gsd-state/" ./cmd/gsd-state

    - name: Validate
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        STRICT: ${{ inputs.strict }}
      run: |
        "$RUNNER_TEMP/gsd-state/gsd-state" -C "$DIRECTORY" validate --format github --strict="$STRICT"
