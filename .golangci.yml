version: "2"

run:
  allow-serial-runners: true
  build-tags: [interop]

linters:
  default: standard
  enable:
    - copyloopvar
    - depguard
    - errorlint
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
    # The layers of docs/architecture.md: each package may import what its rule allows.
    depguard:
      rules:
        markdown:
          files: ["**/markdown/*.go", "**/jsondoc/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/yuin/goldmark
            - go.yaml.in/yaml/v3
        lockedfile:
          files: ["**/gitstate/lockedfile/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gofrs/flock
        git:
          files: ["**/gitstate/git/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/go-git/go-git/v5/
            - github.com/gsd-state/gsd-state/gitstate/lockedfile
        plan:
          files: ["**/internal/plan/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/markdown
        history:
          files: ["**/internal/history/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/gitstate/internal/plan
        statefile:
          files: ["**/internal/statefile/*.go", "**/internal/merge/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/gitstate/internal/merge
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/gitstate/internal/plan
            - github.com/gsd-state/gsd-state/gitstate/internal/history
        other-state:
          files: ["**/gitstate/board/*.go", "**/gitstate/wave/*.go", "**/gitstate/report/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/gitstate/internal/
            - github.com/gsd-state/gsd-state/internal/jsondoc
            - github.com/gsd-state/gsd-state/gitstate/git
            - github.com/gsd-state/gsd-state/gitstate/lockedfile
        gitstate:
          files: ["**/gitstate/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/gitstate/
            - github.com/hashicorp/go-multierror
            - go.yaml.in/yaml/v3
        hooks:
          files: ["**/githooks/*.go", "**/install/*.go", "**/internal/setup/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/gitstate
            - github.com/gsd-state/gsd-state/internal/jsondoc
        pure:
          files: ["**/markdown/*.go", "**/jsondoc/*.go", "**/gitstate/internal/*/*.go", "!$test"]
          deny:
            - {pkg: os, desc: the rules are pure}
        commands:
          files: ["**/cmd/*/*.go", "!$test"]
          deny:
            - {pkg: github.com/go-git, desc: use gitstate/git}
            - {pkg: github.com/gofrs/flock, desc: use gitstate/lockedfile}
        start-up:
          files: ["!$test", "!**/cmd/gsd-state-mcp/*.go"]
          deny:
            - {pkg: net/http, desc: every commit would pay for its start-up}
            - {pkg: html/template, desc: every commit would pay for its start-up}
            - {pkg: text/template, desc: every commit would pay for its start-up}
            - {pkg: github.com/modelcontextprotocol, desc: every commit would pay for its start-up}
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gsd-state/gsd-state]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
