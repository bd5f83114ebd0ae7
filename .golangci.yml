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
        text:
          files: ["**/markdown/*.go", "**/jsondoc/*.go", "**/textfile/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/internal/lazyregexp
            - go.yaml.in/yaml/v3
            - golang.org/x/text
            - github.com/gsd-state/gsd-state/internal/textfile
        lockedfile:
          files: ["**/gitstate/lockedfile/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gofrs/flock
            - github.com/rogpeppe/go-internal/robustio
            - github.com/gsd-state/gsd-state/internal/textfile
        git:
          files: ["**/gitstate/git/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/go-git/go-git/v5/
            - github.com/gsd-state/gsd-state/gitstate/lockedfile
            - github.com/gsd-state/gsd-state/internal/ospath
            - github.com/gsd-state/gsd-state/internal/textfile
        merge:
          files: ["**/gitstate/internal/merge/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/internal/lazyregexp
        plan:
          files: ["**/gitstate/internal/plan/**", "!**/plantest/*.go", "!$test"]
          allow:
            - $gostd
            - go.yaml.in/yaml/v3
            - github.com/gsd-state/gsd-state/gitstate/internal/plan
            - github.com/gsd-state/gsd-state/internal/jsondoc
            - github.com/gsd-state/gsd-state/internal/lazyregexp
            - github.com/gsd-state/gsd-state/internal/shell
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/internal/textfile
        evidence:
          files: ["**/gitstate/internal/evidence/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/internal/textfile
        history:
          files: ["**/gitstate/internal/history/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/internal/lazyregexp
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/gitstate/internal/plan
        statefile:
          files: ["**/gitstate/internal/statefile/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/internal/lazyregexp
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/internal/textfile
            - github.com/gsd-state/gsd-state/internal/problem
            - github.com/gsd-state/gsd-state/gitstate/internal/merge
            - github.com/gsd-state/gsd-state/gitstate/internal/plan
            - github.com/gsd-state/gsd-state/gitstate/internal/history
        project:
          files: ["**/gitstate/internal/project/*.go", "**/gitstate/internal/ledger/*.go", "!$test"]
          allow:
            - $gostd
            - go.yaml.in/yaml/v3
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/internal/textfile
            - github.com/gsd-state/gsd-state/internal/problem
            - github.com/gsd-state/gsd-state/internal/confine
            - github.com/gsd-state/gsd-state/gitstate/git$
            - github.com/gsd-state/gsd-state/gitstate/lockedfile
            - github.com/gsd-state/gsd-state/gitstate/internal/plan
            - github.com/gsd-state/gsd-state/gitstate/internal/history
            - github.com/gsd-state/gsd-state/gitstate/internal/statefile
        derive:
          files: ["**/gitstate/internal/derive/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/internal/notice
            - github.com/gsd-state/gsd-state/gitstate/git$
            - github.com/gsd-state/gsd-state/gitstate/internal/plan
            - github.com/gsd-state/gsd-state/gitstate/internal/history
            - github.com/gsd-state/gsd-state/gitstate/internal/statefile
            - github.com/gsd-state/gsd-state/gitstate/internal/project
            - github.com/gsd-state/gsd-state/gitstate/internal/ledger
        other-state:
          files: ["**/gitstate/board/*.go", "**/gitstate/wave/*.go", "**/gitstate/report/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/internal/
            - github.com/gsd-state/gsd-state/gitstate/git$
            - github.com/gsd-state/gsd-state/gitstate/lockedfile
            - github.com/gsd-state/gsd-state/gitstate/board
            - github.com/gsd-state/gsd-state/gitstate/run/runlog
            - github.com/gsd-state/gsd-state/gitstate/internal/evidence
            - github.com/gsd-state/gsd-state/gitstate/internal/plan
            - github.com/gsd-state/gsd-state/gitstate/internal/history
        fold:
          files: ["**/gitstate/internal/fold/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/internal/notice
            - github.com/gsd-state/gsd-state/internal/ospath
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/internal/problem
            - github.com/gsd-state/gsd-state/internal/confine
            - github.com/gsd-state/gsd-state/gitstate/git$
            - github.com/gsd-state/gsd-state/gitstate/lockedfile
            - github.com/gsd-state/gsd-state/gitstate/board
            - github.com/gsd-state/gsd-state/gitstate/wave
            - github.com/gsd-state/gsd-state/gitstate/internal/plan
            - github.com/gsd-state/gsd-state/gitstate/internal/history
            - github.com/gsd-state/gsd-state/gitstate/internal/statefile
            - github.com/gsd-state/gsd-state/gitstate/internal/project
            - github.com/gsd-state/gsd-state/gitstate/internal/ledger
            - github.com/gsd-state/gsd-state/gitstate/internal/derive
            - github.com/gsd-state/gsd-state/gitstate/internal/clone
        agent:
          files: ["**/gitstate/run/agent/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/internal/
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/gitstate/run/runlog
            - github.com/pelletier/go-toml/v2
        gate:
          files: ["**/gitstate/run/gate/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/internal/lazyregexp
            - github.com/gsd-state/gsd-state/internal/notice
            - github.com/gsd-state/gsd-state/gitstate/internal/history
        run:
          files: ["**/gitstate/run/**", "!$test"]
          deny:
            - {pkg: github.com/gsd-state/gsd-state/gitstate$, desc: a run gets what it needs from below}
        hooks:
          files: ["**/githooks/*.go", "**/install/*.go", "**/internal/setup/*.go", "!$test"]
          allow:
            - $gostd
            - github.com/gsd-state/gsd-state/markdown
            - github.com/gsd-state/gsd-state/internal/
            - github.com/gsd-state/gsd-state/gitstate
        readers:
          files: ["**/gitstate/internal/claim/*.go", "**/gitstate/internal/resume/*.go", "!$test"]
          deny:
            - {pkg: github.com/gsd-state/gsd-state/gitstate/internal/fold, desc: only the fold writes}
        formats:
          files: ["!**/internal/plan/**", "!$test"]
          deny:
            - {pkg: github.com/gsd-state/gsd-state/gitstate/internal/plan/gsd, desc: ask the Tree}
            - {pkg: github.com/gsd-state/gsd-state/gitstate/internal/plan/lists, desc: ask the Tree}
            - {pkg: github.com/gsd-state/gsd-state/gitstate/internal/plan/tasks, desc: ask the Tree}
            - {pkg: github.com/gsd-state/gsd-state/gitstate/internal/plan/stories, desc: ask the Tree}
        pure:
          files: ["**/markdown/*.go", "**/jsondoc/*.go", "**/internal/plan/**", "**/internal/history/*.go", "**/internal/statefile/*.go", "**/internal/merge/*.go", "**/internal/derive/*.go", "**/internal/evidence/*.go", "!$test"]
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
