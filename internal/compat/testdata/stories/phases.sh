#!/bin/sh
# A user's project, which makes the release write one of everything.
set -eu
minute=10
tick() {
	minute=$((minute + 1))
	export GIT_AUTHOR_DATE="2026-01-19T10:$minute:00Z" GIT_COMMITTER_DATE="2026-01-19T10:$minute:00Z"
}
commit() { tick && git add -A && git commit -q --allow-empty "$@"; }
complete() { echo "# Summary of $1" >".planning/phases/${1%-*}-part/$1-SUMMARY.md" && commit -m "docs($1): add the summary"; }

mkdir -p .planning/phases/01-part .planning/phases/02-part session/qa-outputs
cat >.planning/ROADMAP.md <<END
# Roadmap

### Phase 1: Core

- [ ] 01-01: Store
- [ ] 01-02: Search

### Phase 2: Accounts

- [ ] 02-01: Sign in
- [ ] 02-02: Sessions
- [ ] 02-03: Sign out
END
for id in 01-01 01-02 02-01 02-02 02-03; do echo "# Plan $id" >".planning/phases/${id%-*}-part/$id-PLAN.md"; done
cat >.gsd-state.yml <<END
window: 2
cap: 4
tags: ["done-*"]
bar: {width: 10, filled: "=", empty: "."}
commands: hyphen
planning: .planning
END
cat >session/qa-outputs/remediation-dispatch.md <<END
## Wave 1: Draft

| Task ID | Priority | Description |
|---|---|---|
| A-1 | HIGH | Write the intro |
| A-2 | LOW | Write the body |
| A-3 | LOW | Write the end |

## Wave 2: Assemble

| Task ID | Priority | Description |
|---|---|---|
| B-1 | HIGH | Join the parts |
END

printf '#!/bin/sh\necho "their own hook ran"\n' >.git/hooks/pre-commit
chmod +x .git/hooks/pre-commit
git config gsd-state.configHooks false
git config gsd-state.branches 'main, topic/*'
git config gsd-state.lockTimeout 1m
echo '{"mcpServers": {}}' >.mcp.json
gsd-state init
gsd-state setup agents
gsd-state setup claude
printf '\n## Decisions\n\n- Keep it small.\n' >>.planning/STATE.md

gsd-state wave init --dir session
gsd-state wave start A-1
gsd-state wave fail A-1 -m 'no source'
gsd-state wave start A-1
gsd-state wave complete A-1
gsd-state wave verify A-1
gsd-state wave start A-2
gsd-state wave block A-2 --type file-size-limit -m 'too large' --resolution 'go by section'
gsd-state wave note 'The body has three parts'
commit -m Start

tick && gsd-state record failure --task 01-01 -m 'a | b <c> **d** é'
complete 01-01
commit -m Again -m 'GSD-Outcome: RETRY' -m 'GSD-Task: 01-02: flaky'
complete 01-02
for outcome in skipped aborted retry; do tick && gsd-state record $outcome --task 02-01; done
complete 02-01
tick && gsd-state record failure --task 02-02 -m 'tests time out'

for item in 'Build auth' 'Write the docs' 'Draw the logo'; do gsd-state work add "$item"; done
gsd-state work claim auth --agent agent-1
gsd-state work claim logo --agent agent-2
gsd-state work complete logo --agent agent-2
gsd-state memory set scratchpad 'first try' --agent agent-1
gsd-state memory set subtasks --agent agent-1 -- '- [ ] Write tests'
gsd-state memory set notes "$(printf '## Subtasks\nis a heading of mine')" --agent agent-1
