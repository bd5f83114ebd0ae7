#!/bin/sh
# A run that was killed while it checked complete work, beside the user's files.
set -eu
printf '%s\n' '- [ ] one' '- [ ] two' >TODO.md
echo committed >unstaged.txt
git config gsd-state.configHooks false
gsd-state init --tasks TODO.md
git add -A && git commit -qm Start
echo "my unstaged edit" >unstaged.txt
echo "my private key" >key.pem
GSD_STATE_AGENT=night gsd-state run --check 'test -z "$GSD_TASK" || { kill -9 $PPID; sleep 9; }' -- sh -c \
	'echo "the first work" >one.txt && git add one.txt && gsd-state commit --outcome success --task one -qm Work' || test $? = 137
