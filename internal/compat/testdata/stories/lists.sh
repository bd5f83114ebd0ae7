#!/bin/sh
# Task lists, and a run that ended with a step parked and its work on branches.
set -eu
mkdir -p specs/001-kiln openspec/changes/glaze
printf '%s\n' '- [ ] T001 Lay the bricks' '- [ ] T002 Hang the door' '- [ ] T003 Light it' >specs/001-kiln/tasks.md
printf '%s\n' '- [ ] 1.1 Mix it' '- [ ]* 1.2 Sieve it' >openspec/changes/glaze/tasks.md
printf '%s\n' '- [x] Buy clay' '- [ ] Run the tests' '- [ ] Run the tests' >TODO.md
git config gsd-state.configHooks false
gsd-state init --tasks TODO.md
git add -A && git commit -qm Start
gsd-state record success --task T001
gsd-state record failure --task TODO/run-the-tests-2 -m 'they hang'

cat >.git/agent <<'END'
#!/bin/sh
case $GSD_TASK in
*/T002) echo 'a bent hinge' >broken ;;
TODO/*) echo 'half a thought' >notes.txt && exit ;;
esac
echo "$GSD_TASK" >"${GSD_TASK##*/}.txt" && git add -A && gsd-state commit --outcome success --task "$GSD_TASK" -qm Work
END
GSD_STATE_AGENT=night gsd-state run --jobs 2 --max-failures 1 --pause 1ms --check 'test ! -e broken' -- sh "$PWD/.git/agent" || test $? = 1
rm .git/agent
