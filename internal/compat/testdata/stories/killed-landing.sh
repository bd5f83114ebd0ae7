#!/bin/sh
# A run that was killed once it had moved the user's branch, before it returned the checkout.
set -eu
printf '%s\n' '- [ ] one' '- [ ] two' >TODO.md
echo committed >unstaged.txt
git config gsd-state.configHooks false
gsd-state init --tasks TODO.md
git add -A && git commit -qm Start
echo "my unstaged edit" >unstaged.txt
echo "my private key" >key.pem
hook=.git/hooks/reference-transaction
printf '%s\n' '#!/bin/sh' 'if [ $1 = committed ] && grep -q " refs/heads/main$"; then kill -9 $(cat .git/run.pid); fi' >$hook
chmod +x $hook
GSD_STATE_AGENT=night gsd-state run -- sh -c 'echo $PPID >.git/run.pid
	echo "the first work" >one.txt && git add one.txt && gsd-state commit --outcome success --task one -qm Work' || test $? = 137
rm $hook
