# `make dist` runs this as a snapshot, which needs no tag or remote and publishes nothing.
version: 2
project_name: gsd-state

snapshot:
  version_template: "{{ .Env.VERSION }}"

builds:
  - &build
    id: gsd-state
    binary: gsd-state
    main: ./cmd/gsd-state
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/gsd-state/gsd-state/internal/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: gsd-state-mcp
    binary: gsd-state-mcp
    main: ./cmd/gsd-state-mcp

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README*
      - CHANGELOG.md
      - docs/*
      - { src: bin/THIRD-PARTY-LICENSES, strip_parent: true }
      - { src: bin/share/completions/*, dst: completions, strip_parent: true }
      - { src: bin/share/man/*.1, dst: man, strip_parent: true }

nfpms:
  - file_name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Arch }}"
    formats: [deb]
    section: vcs
    license: MIT
    maintainer: The gsd-state authors
    description: |-
      keep a GSD project's STATE.md true to git
      Git hooks compute progress, position and the next action from each commit
      and write them to .planning/STATE.md.
    dependencies: ["git (>= 1:2.39)"]
    suggests: [bash-completion]
    contents:
      - { src: bin/share/completions/gsd-state.bash, dst: /usr/share/bash-completion/completions/gsd-state, file_info: &text { mode: 0644 } }
      - { src: bin/share/completions/gsd-state.zsh, dst: /usr/share/zsh/vendor-completions/_gsd-state, file_info: *text }
      - { src: bin/share/completions/gsd-state.fish, dst: /usr/share/fish/vendor_completions.d/gsd-state.fish, file_info: *text }
      - { src: bin/share/man/*.1, dst: /usr/share/man/man1/, file_info: *text }
      - { src: LICENSE, dst: /usr/share/doc/gsd-state/copyright, file_info: *text }
      - { src: bin/THIRD-PARTY-LICENSES, dst: /usr/share/doc/gsd-state/THIRD-PARTY-LICENSES, file_info: *text }
      - { src: docs/*.md, dst: /usr/share/doc/gsd-state/, file_info: *text }

checksum:
  name_template: checksums.txt
