#!/bin/sh
# Runs the main job in a scratch repository. gsd-state must be on PATH.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/library" && cd "$scratch/library"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_PAGER=cat
export GIT_AUTHOR_NAME=Demo GIT_AUTHOR_EMAIL=demo@example.com GIT_COMMITTER_NAME=Demo GIT_COMMITTER_EMAIL=demo@example.com

title() { printf '\n--- %s\n\n' "$1"; }
run() { printf '$ %s\n' "$1" && eval "$1" 2>&1; }
plan() { mkdir -p ".planning/phases/$1" && printf '<objective>\n%s\n</objective>\n' "$3" >".planning/phases/$1/$2-PLAN.md"; }
summary() { echo "# Done" >".planning/phases/$1/$2-SUMMARY.md" && git add .planning; }

git init -q -b main
plan 01-storage 01-01 "Design the schema"
plan 01-storage 01-02 "Import the old data"
plan 02-search 02-01 "Index the titles"
printf '# Roadmap\n\n## Phase 1: Storage\n\n## Phase 2: Search\n' >.planning/ROADMAP.md

title "A project of three plans adopts gsd-state"
run "gsd-state init"
git add .planning && git commit -qm "Plan the project"

title "A commit completes a plan, and holds the new state itself"
summary 01-storage 01-01
run "git commit -qm 'feat(01-01): design the schema'"
run "git show --stat --format=%s"
run "grep Progress: .planning/STATE.md"

title "A hook rejects the next commit, and the state stays"
printf '#!/bin/sh\necho "the tests fail" >&2\nexit 1\n' >.git/hooks/commit-msg && chmod +x .git/hooks/commit-msg
summary 01-storage 01-02
run "git commit -qm 'feat(01-02): import the old data'" || true
run "grep Progress: .planning/STATE.md"
rm .git/hooks/commit-msg

title "The failure is recorded for the next agent"
run "gsd-state record failure -m 'the import times out'"
run "gsd-state resume"

title "After 14 more tries the phase is finished, and the history rotates"
for attempt in 2 3 4 5 6 7 8 9 10 11 12 13 14 15; do
	gsd-state record retry -m "attempt $attempt" >/dev/null 2>&1
done
run "git commit -qm 'feat(01-02): import the old data'"
run "cat .planning/iteration-history.md"
echo
run "gsd-state status"

title "A run does the rest. This agent is a script, and its first two attempts are refused"
cat >"$scratch/agent" <<'AGENT'
#!/bin/sh
case $GSD_ATTEMPT in
1) git rm -q .planning/phases/02-search/02-01-PLAN.md && echo "Nothing is left to do!" ;;
2) git checkout -q HEAD~ -- .planning/phases && touch index.txt && echo "# Done" >.planning/phases/02-search/02-01-SUMMARY.md ;;
3) echo "titles" >index.txt ;;
esac
git add -A && git commit -qm "feat($GSD_TASK): attempt $GSD_ATTEMPT"
AGENT
run "gsd-state run --pause 0 --check 'test ! -e index.txt || test -s index.txt' -- sh $scratch/agent"

title "Only the work that passed has reached the branch, as one commit that tells of the failures"
run "git log -1 --format=%B"
