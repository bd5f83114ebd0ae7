#!/bin/sh
# A run that was killed after its agent had committed the user's files with its own.
set -eu
printf '%s\n' '- [ ] one' '- [ ] two' >TODO.md
echo .env >.gitignore
echo committed >unstaged.txt
git config gsd-state.configHooks false
gsd-state init --tasks TODO.md
git add -A && git commit -qm Start
echo "my unstaged edit" >unstaged.txt
echo "my private key" >key.pem
echo "my password" >.env
GSD_STATE_AGENT=night gsd-state run -- sh -c '
	echo "the first half" >half.txt && git add -Af half.txt .env && git add -A && git commit -qm Half
	echo "the second half" | tee rest.txt >>unstaged.txt
	kill -9 $PPID; sleep 9' || test $? = 137
