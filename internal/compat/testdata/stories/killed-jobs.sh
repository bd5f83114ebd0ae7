#!/bin/sh
# A run that was killed with a commit, and work that is not committed, in its worktree.
set -eu
printf '%s\n' '- [ ] one' '- [ ] two' >TODO.md
git config gsd-state.configHooks false
gsd-state init --tasks TODO.md
git add -A && git commit -qm Start
GSD_STATE_AGENT=night gsd-state run --jobs 2 -- sh -c \
	'echo "the first half" >half.txt && git add -A && git commit -qm Half && echo "the second half" >rest.txt && kill -9 $PPID' || test $? = 137
