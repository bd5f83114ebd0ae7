name: gsd-state
description: Check STATE.md and annotate each problem on its line, or bring it up to date after a merge.

inputs:
  mode:
    description: "`validate` checks the files, and sums up a pull request. `catch-up` commits and pushes whatever the state lacks."
    default: validate
  directory:
    description: The directory that holds .planning, from the workspace.
    default: "."
  strict:
    description: Whether warnings, such as stale progress, fail the job.
    default: "false"
  skip-ci:
    description: >-
      Whether the commit of `catch-up` says [skip ci]. A push with GITHUB_TOKEN starts no run anyway, and the words also
      silence the workflows of a tag on that commit.
    default: "false"
  setup-go:
    description: Whether to install Go. It stays on PATH, so turn this off in a job that sets up its own.
    default: "true"

runs:
  using: composite
  steps:
    - if: inputs.setup-go == 'true'
      uses: actions/setup-go@v7
      with:
        go-version: stable
        cache: false

    - name: Build gsd-state
      shell: bash
      run: CGO_ENABLED=0 GOWORK=off go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -o "$RUNNER_TEMP/gsd-state/" ./cmd/gsd-state

    - name: Run gsd-state
      shell: bash
      env:
        MODE: ${{ inputs.mode }}
        DIRECTORY: ${{ inputs.directory }}
        STRICT: ${{ inputs.strict }}
        SKIP_CI: ${{ inputs.skip-ci }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        cd "$DIRECTORY"
        program=$RUNNER_TEMP/gsd-state/gsd-state
        fetch_history() { [ "$(git rev-parse --is-shallow-repository)" = false ] || git fetch --quiet --unshallow --no-tags origin "$(git rev-parse HEAD)"; }
        # The event's base.sha can be older than what the checkout holds of that branch.
        sum_up() {
          if [ "$(git rev-parse --quiet --verify HEAD^2)" = "$PULL_HEAD" ]; then
            "$program" compare HEAD^1 # the test merge
          else
            git fetch --quiet --no-tags origin "${GITHUB_BASE_REF:-$PULL_BASE}" && "$program" compare "$(git rev-parse FETCH_HEAD)"
          fi
        }
        case $MODE in
        validate)
          if [ -n "$PULL_BASE" ]; then
            { fetch_history && sum_up >>"$GITHUB_STEP_SUMMARY"; } || echo "::notice::gsd-state could not sum up this pull request"
          fi
          "$program" validate --format github --strict="$STRICT"
          ;;
        catch-up)
          fetch_history
          if ! git config user.email >/dev/null; then
            export GIT_{AUTHOR,COMMITTER}_NAME='github-actions[bot]' GIT_{AUTHOR,COMMITTER}_EMAIL='41898282+github-actions[bot]@users.noreply.github.com'
          fi
          "$program" catch-up --push --skip-ci="$SKIP_CI"
          ;;
        *)
          echo "::error::mode must be validate or catch-up"
          exit 2
          ;;
        esac
