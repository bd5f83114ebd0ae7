# Validation only. The update after a commit cannot be a hook of the framework,
# which would lose unstaged edits in its stash: `gsd-state install` sets that up.
- id: gsd-state-validate
  name: validate STATE.md
  description: Refuse a STATE.md or a history archive with damaged markers or rows. Builds gsd-state with Go.
  language: golang
  entry: gsd-state validate
  files: &state-files (^|/)\.planning/(workstreams/[^/]+/)?(STATE|iteration-history)\.md$
  require_serial: true

- id: gsd-state-validate-system
  name: validate STATE.md
  description: The same check, with the gsd-state on PATH.
  language: system
  entry: gsd-state validate
  files: *state-files
  require_serial: true
