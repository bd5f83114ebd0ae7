#!/bin/sh
# A run that was killed after its agent had ticked a box that git does not track.
set -eu
printf '%s\n' '- [ ] one' '- [ ] two' >TODO.md
printf '%s\n' TODO.md .planning >.gitignore
git config gsd-state.configHooks false
git add -A && git commit -qm Start
gsd-state init --tasks TODO.md
git add -A && git commit -qm Init --allow-empty
GSD_STATE_AGENT=night gsd-state run -- sh -c '
	echo "the first half" >half.txt && git add -A && git commit -qm Half
	printf "%s\n" "- [x] one" "- [ ] two" >TODO.md
	echo "a note of the agent" >.planning/NOTES.md
	kill -9 $PPID; sleep 9' || test $? = 137
