version: "2"

run:
  allow-serial-runners: true
  build-tags: [interop, agents]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    # What the compiler does not keep of the layers in docs/contributing.md.
    depguard:
      rules:
        plumbing:
          files: ["**/markdown/*.go", "**/internal/**", "!**/internal/bench/**", "!$test"]
          deny:
            - {pkg: github.com/gsd-state/gsd-state/gitstate, desc: plumbing knows nothing of the product}
        pure:
          files: ["**/markdown/*.go", "**/jsondoc/*.go", "**/gitstate/plan/**", "**/gitstate/history/*.go", "**/gitstate/statefile/**", "**/gitstate/evidence/*.go", "**/gitstate/run/gate/*.go", "**/gitstate/run/schedule/*.go", "!$test"]
          deny:
            - {pkg: os, desc: the rules are pure}
            - {pkg: github.com/gsd-state/gsd-state/gitstate/git, desc: the rules are pure}
        formats:
          files: ["!**/gitstate/plan/**", "!$test"]
          deny:
            - {pkg: github.com/gsd-state/gsd-state/gitstate/plan/formats/, desc: ask the Tree}
            - {pkg: github.com/gsd-state/gsd-state/gitstate/plan/lists, desc: ask the Tree}
        readers:
          files: ["**/gitstate/state/**", "**/gitstate/board/**", "**/gitstate/report/*.go", "!$test"]
          deny:
            - {pkg: github.com/gsd-state/gsd-state/gitstate/fold, desc: only the fold writes}
        libraries:
          files: ["!**/gitstate/git/*.go", "!**/internal/lockedfile/*.go", "!$test"]
          deny:
            - {pkg: github.com/go-git, desc: use gitstate/git}
            - {pkg: github.com/gofrs/flock, desc: use internal/lockedfile}
        start-up:
          files: ["!$test", "!**/cmd/gsd-state-mcp/*.go"]
          deny:
            - {pkg: net/http, desc: every commit would pay for its start-up}
            - {pkg: github.com/modelcontextprotocol, desc: every commit would pay for its start-up}
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    forbidigo:
      forbid:
        - {pattern: '^(exec\.Command(Context)?|os\.StartProcess)$', msg: start git with a git.Client; a file that starts another program is listed in .golangci.yml}
  exclusions:
    rules:
      # These ask git whether a link is tracked, and where a file's lock is.
      - linters: [depguard]
        path: internal/confine/trust\.go|internal/section/put\.go
        text: gitstate/git'
      # The one file that starts git, and tests.
      - linters: [forbidigo]
        path: gitstate/git/client\.go|_test\.go|internal/(bench|testenv)/
      # The files that start other programs: agents, checks, mise and direnv, and cat.
      - linters: [forbidigo]
        path: run/process/|run/agent\.go|workspace/env_trust\.go|wave/(check|script)\.go|git/complaint\.go

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gsd-state/gsd-state]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
