#!/bin/sh
# A run that was killed while it checked the first task, which is on the branch already.
set -eu
printf '%s\n' '- [ ] one' '- [ ] two' >TODO.md
git config gsd-state.configHooks false
gsd-state init --tasks TODO.md
git add -A && git commit -qm Start
GSD_STATE_AGENT=night gsd-state run --check 'kill -9 $PPID' -- sh -c \
	'echo "the first work" >one.txt && git add -A && gsd-state commit --outcome success --task one -qm Work' || test $? = 137
