#!/bin/sh
# A run that was killed in a worktree that has a secret from the setup, and whose agent
# has gone to a branch of its own.
set -eu
printf '%s\n' '- [ ] one' '- [ ] two' >TODO.md
git config gsd-state.configHooks false
gsd-state init --tasks TODO.md
git add -A && git commit -qm Start
GSD_STATE_AGENT=night gsd-state run --worktree --setup 'echo "my private key" >key.pem' -- sh -c '
	git switch -qc feature
	echo "the first half" >half.txt && git add half.txt && git commit -qm Half
	echo "the second half" >rest.txt
	kill -9 $PPID; sleep 9' || test $? = 137
