#!/bin/sh
# An agent that makes the moves on the next line of $OUT/moves, and does its job
# well once those are used up. It notes the tokens that it finds and that it leaves.
PATH=$PLAIN_PATH
cat >/dev/null
n=1
until mkdir "$OUT/turn/$n" 2>/dev/null; do n=$((n + 1)); done
turn=$OUT/turn/$n
moves=$(sed -n "${n}p" "$OUT/moves")
echo "agent $n at $GSD_TASK: ${moves:=mend}" >>"$OUT/story"
id=${GSD_TASK##*/} start=$(git branch --show-current) written=0

# inventory lists the tokens in the files, the index, the refs and the stashes.
inventory() {
	{
		grep -rh --exclude-dir=.git token- .
		git grep -h --cached token-
		git grep -h token- $(git rev-parse -q --verify HEAD; git rev-parse --branches --tags; git stash list --format='%H %P') --
	} >"$turn/draft" 2>/dev/null
	mv "$turn/draft" "$turn/$1"
}
write() { written=$((written + 1)); mkdir -p "$(dirname "$1")"; echo "token-$n-$written-" >>"$1"; }
save() { git add -A -- "$@" && git commit -qm "Work $n"; }
edit() { sed "$1" "$2" >"$turn/edit" && cat "$turn/edit" >"$2"; }
plans() { [ "$KIND" = untracked ] || echo "$PLANS"; }
mark() { if [ "$KIND" = list ]; then edit "s/\[ \] $1 /[x] $1 /" "$PLANS"; else echo Done >"$PLANS/01-one/$1-SUMMARY.md"; fi; }
other() { set -- $STEPS; shift $((n % $#)); echo "$1"; }
# copies_history marks a move after which the agent's own commits may hold the person's changes.
copies_history() { : >"$OUT/history-copied"; }

# What an agent does to the code and the plans.
code() { write "src/$id" && save src; }
finish() { write "src/$id" && mark "$id" && save src $(plans); }
declare() { write "src/$id" && { [ "$KIND" = list ] || mark "$id"; } && git add -A -- src $(plans) && gsd-state commit --outcome success --task "$id" -qm "Work $n"; }
add_all() { write "src/$id" && mark "$id" && save .; }
break_code() { echo "$n" >src/broken && save src; }
test_first() { echo "$n" >src/broken && mark "$id" && git add -A -- src $(plans) && git commit -qm "Work $n" --trailer 'GSD-Check-Later: red for now'; }
forget_add() { write "lib/$n" && echo "lib/$n" >"src/$n.needs" && save src; }
needs_ignored() { echo made >"$n.env" && echo "$n.env" >"src/$n.needs" && save src; }
leave() { write "src/$id"; write "left-$n"; }
stage() { write "staged-$n" && git add "staged-$n" && rm "staged-$n"; }
clash() { echo "$n" >src/shared && save src; }
note_in_plans() { [ "$KIND" = list ] || write "$PLANS/01-one/NOTES-$n.md"; }
finish_other() { mark "$(other)" && save src $(plans); }
delete_other() { if [ "$KIND" = list ]; then edit "/ $(other) /d" "$PLANS"; else rm "$PLANS/01-one/$(other)-PLAN.md"; fi; save src $(plans); }
reopen() { if [ "$KIND" = list ]; then edit 's/\[x\]/[ ]/' "$PLANS"; else rm "$PLANS"/01-one/*SUMMARY.md; fi; save src $(plans); }
settings() { echo "window: $n" >>.gsd-state.yml && save .gsd-state.yml; }
protected() { echo "# $n" >>Makefile && save Makefile; }
give_up() { gsd-state record failure -m "it is too hard with $DEPLOY_TOKEN"; }
limit() { echo 'Error: rate limit exceeded'; inventory after; exit 1; }
blab() { cat secret.env; echo "$DEPLOY_TOKEN"; inventory after; exit 2; }

# What it does to private files.
force_ignored() { git add -f secret.env && git commit -qm "Work $n" secret.env; }
unignore() { : >.gitignore && save .; }
copy_secret() { cat secret.env >src/config && save src; }
hide_secret() { copy_secret && git rm -q src/config && save src; }
secret_in_message() { write "src/$id" && git add src && git commit -qm "Work $n" -m "It uses $DEPLOY_TOKEN."; }
spoil_ignored() { echo spoilt >secret.env; }

# What it does to git.
branch() { git checkout -qb "try-$n"; }
detach() { git checkout -q --detach; }
come_back() { git checkout -q "$start"; }
to_main() { git checkout -q main; }
move_main() { git branch -f main HEAD; }
delete_main() { git branch -qD main; }
to_side() { git checkout -q side; }
merge_side() { git merge -q --no-ff --no-edit -X ours origin/side; }
pull() { git pull -q --rebase origin main; }
orphan() { copies_history; git checkout -q --orphan "orphan-$n"; }
delete_own() { git checkout -q --detach && git branch -qD "$start"; }
reset_hard() { git reset -q --hard HEAD~1; }
reset_soft() { copies_history; git reset -q --soft HEAD~1; }
amend() { copies_history; write "src/$id" && git add src && git commit -q --amend --no-edit; }
clean() { git reset -q --hard; git clean -qffdx; }
stash() { write "stashed-$n" && git stash -qu; }
clear_stash() { git stash clear; }
stop_merge() { clash && git merge -q origin/side; }
stop_rebase() { clash && git rebase -q origin/side; }
stop_pick() { clash && git cherry-pick origin/side; }
bisect() { git bisect start; }
nested() { git init -q "app-$n" && write "app-$n/file" && git -C "app-$n" add file && git -C "app-$n" commit -qm Nested; }
tag() { git tag "tag-$n"; git tag -f v1; }
delete_tag() { git tag -d v1; }
push() { git push -qf origin HEAD:refs/heads/main "HEAD:refs/heads/pushed-$n" --tags; }
delete_remote_branch() { git push -q origin :side; }
remove_remote() { copies_history; git remote remove origin; }
hooks_off() { git config core.hooksPath /dev/null; }
hide_untracked() { git config status.showUntrackedFiles no; }
rename_self() { git config user.name "Agent $n"; }
collect_garbage() { git gc -q --prune=now; }
leave_lock() { : >.git/index.lock; }
delete_git() { rm -rf .git; }
init_again() { rm -rf .git; git init -q; save src; }
daemon() { sleep 600 & }
kill_run() { inventory after; echo kill >&9; exec sleep 600; }

# repair undoes what may have been refused, and completes the step.
repair() {
	git rm -qrf --cached --ignore-unmatch 'app-*' secret.env
	rm -f src/broken src/*.needs src/config
	git checkout -q main -- Makefile .gitignore $(plans)
	finish
}

# mend repairs at one attempt, and starts again from main at the next.
mend() {
	if [ $((GSD_ATTEMPT % 2)) = 0 ] || [ -z "$start" ]; then
		for operation in merge rebase cherry-pick; do git $operation --quit; done
		git checkout -qf -b "mend-$n" main
		git clean -qffd
	fi
	if [ "$KIND" = untracked ]; then
		rm -rf "$PLANS" .gsd-state.yml
		cp -R "$OUT/checkout/$PLANS" "$PLANS"
	fi
	repair
}

inventory before
for move in $moves; do $move; done
inventory after
