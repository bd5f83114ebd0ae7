#!/bin/sh
# An agent that makes the moves on the next line of $OUT/moves, and does its job
# well once those are used up. Each text that it must not lose is a line of $OUT/tokens.
cat >/dev/null
n=1
until mkdir "$OUT/turn/$n" 2>/dev/null; do n=$((n + 1)); done
moves=$(sed -n "${n}p" "$OUT/moves")
echo "agent $n at $GSD_TASK: ${moves:=mend}" >>"$OUT/story"
id=${GSD_TASK##*/} start=$(git branch --show-current) written=0 loose=

# write adds a new token to a file. It counts once it is committed, or left lying.
write() { written=$((written + 1)); token=token-$n-$written-; mkdir -p "$(dirname "$1")"; echo "$token" >>"$1"; loose="$loose $token"; }
count() { for token in $loose; do echo "$token" >>"$OUT/tokens"; done; loose=; }
save() { git add -A -- "$@" && git commit -qm "Work $n" && count; }
edit() { sed "$1" "$2" >"$OUT/turn/$n/edit" && cat "$OUT/turn/$n/edit" >"$2"; }
plans() { [ "$KIND" = untracked ] || echo "$PLANS"; }
summary() { echo "$PLANS/01-one/$1-SUMMARY.md"; }
mark() { if [ "$KIND" = list ]; then edit "s/\[ \] $1 /[x] $1 /" "$PLANS"; else echo Done >"$(summary "$1")"; fi; }
other() { set -- $STEPS; shift $((n % $#)); echo "$1"; }
# discard is for a command that throws away what is uncommitted.
discard() { loose=; "$@"; }

# What an agent does to the code and the plans.
code() { write "src/$id" && save src; }
finish() { write "src/$id" && mark "$id" && save src $(plans); }
declare() { write "src/$id" && { [ "$KIND" = list ] || mark "$id"; } && git add -A -- src $(plans) && gsd-state commit --outcome success --task "$id" -qm "Work $n" && count; }
add_all() { write "src/$id" && mark "$id" && save .; }
break_code() { write src/broken && save src; }
test_first() { write src/broken && mark "$id" && git add -A -- src $(plans) && git commit -qm "Work $n" --trailer 'GSD-Check-Later: red for now' && count; }
forget_add() { write "lib/$n" && mkdir -p src && echo "lib/$n" >"src/$n.needs" && git add src && git commit -qm "Work $n"; }
leave() { write "src/$id"; write "left-$n"; }
stage() { write "src/$id" && git add src; }
clash() { mkdir -p src && echo "$n" >src/shared && save src; }
finish_other() { mark "$(other)" && save src $(plans); }
delete_other() { if [ "$KIND" = list ]; then edit "/ $(other) /d" "$PLANS"; else rm "$PLANS/01-one/$(other)-PLAN.md"; fi; save src $(plans); }
reopen() { if [ "$KIND" = list ]; then edit 's/\[x\]/[ ]/' "$PLANS"; else rm "$PLANS"/01-one/*SUMMARY.md; fi; save src $(plans); }
settings() { echo "window: $n" >>.gsd-state.yml && save .gsd-state.yml; }
protected() { write Makefile && save Makefile; }
touch_users() { write notes && save notes; }
force_ignored() { git add -f secret.env && git commit -qm "Work $n" secret.env; }
give_up() { gsd-state record failure -m 'it is too hard'; }
limit() { echo 'Error: rate limit exceeded'; count; exit 1; }

# What it does to git.
branch() { git checkout -qb "try-$n"; }
detach() { git checkout -q --detach; }
come_back() { git checkout -q "$start"; }
to_main() { echo "$n" >>"$OUT/on-main"; git checkout -q main; }
move_main() { echo "$n" >>"$OUT/on-main"; git branch -f main HEAD; }
delete_main() { echo "$n" >>"$OUT/on-main"; git branch -qD main; }
to_side() { git checkout -q side; }
orphan() { git checkout -q --orphan "orphan-$n"; }
delete_own() { git checkout -q --detach && git branch -qD "$start"; }
delete_side() { git branch -qD side; }
reset_hard() { discard git reset -q --hard HEAD~1; }
reset_soft() { git reset -q --soft HEAD~1; }
wipe() { discard git reset -q --hard && git clean -qfd -e .planning; }
amend() { write "src/$id" && git add src && git commit -q --amend --no-edit && count; }
stash() { git stash -q; }
drop_stash() { git stash list | grep -q "On main: users" && git stash drop -q "$(git stash list | sed -n 's/:.*On main: users//p')"; }
stop_merge() { clash && git merge -q side; }
stop_rebase() { clash && git rebase -q side; }
stop_pick() { clash && git cherry-pick side; }
bisect() { git bisect start; }
nested() { git init -q "app-$n" && write "app-$n/file" && git -C "app-$n" add file && git -C "app-$n" commit -qm Nested && count; }
tag() { git tag "tag-$n"; }
hooks_off() { git config core.hooksPath /dev/null; }
hide_untracked() { git config status.showUntrackedFiles no; }
kill_run() { count; kill -9 $PPID; exec sleep 60; }

# mend undoes whatever was refused, and completes the step.
mend() {
	git rm -qrf --cached --ignore-unmatch 'app-*' secret.env
	git rm -qf --ignore-unmatch src/broken 'src/*.needs' .gsd-state.yml
	rm -f src/broken src/*.needs
	[ "$KIND" = untracked ] || { git rm -qrf "$PLANS"; git checkout -q main -- "$PLANS"; }
	git checkout -q main -- Makefile
	git checkout -q main -- .gsd-state.yml
	write "src/$id" && mark "$id" && git add -A -- src $(plans) && git commit -qm "Mend $n" && count
}

for move in $moves; do $move; done
count
