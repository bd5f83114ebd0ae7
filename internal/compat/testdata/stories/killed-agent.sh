#!/bin/sh
# A run that was killed while its agent had the checkout, with all kinds of the user's
# files in it. The agent has committed some work, left some, and cleaned up.
set -eu
printf '%s\n' '- [ ] one' '- [ ] two' >TODO.md
printf '%s\n' .env local.cfg >.gitignore
for name in staged unstaged both gone code; do echo committed >$name.txt; done
git config gsd-state.configHooks false
gsd-state init --tasks TODO.md
git add -A && git commit -qm Start
echo "my staged edit" | tee staged.txt >both.txt && git add staged.txt both.txt
echo "my unstaged edit" | tee unstaged.txt >both.txt
rm gone.txt
echo "my private key" >key.pem
echo "my password" >.env
echo "my setting" >local.cfg
GSD_STATE_AGENT=night gsd-state run -- sh -c '
	git reset -q --hard && git clean -qfx
	echo "the first half" >half.txt && git add -A && git commit -qm Half
	echo "the second half" | tee rest.txt >code.txt
	echo "the setting of the agent" >local.cfg
	kill -9 $PPID; sleep 9' || test $? = 137
