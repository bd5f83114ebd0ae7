#!/bin/sh
# The person in the checkout, who makes some moves in turn $1. Git may refuse any.
n=$1
shift
write() { mkdir -p "$(dirname "$1")"; echo "mine-$n-" >>"$1"; }
plan() { if [ "$KIND" = list ]; then echo "$PLANS"; else echo "$PLANS/01-one/01-05-PLAN.md"; fi; }

edit() { write notes; }
stage() { write staged && git add staged && write staged; }
untracked() { echo "private-$n-" >"draft-$n"; }
ignored() { echo "private-$n-" >"local-$n.env"; }
delete_file() { rm -f spare; }
edit_plan() { write "$(plan)"; }
get_in_the_way() { echo "private-$n-" >>src/shared; }
commit() { write "person-$n" && git add "person-$n" && git commit -qm 'By a person' "person-$n"; }
clash() { echo "person $n" >src/shared && git commit -qm 'By a person' src/shared; }
stash() { write notes && git stash -q; }
unstash() { git stash pop -q || git reset -q --hard; }
tag() { git tag "mine-$n"; }
configure() { git config "alias.mine$n" status; }
branch() { git switch -qc "feature-$n"; }
detach() { git switch -q --detach; }
come_back() { git switch -q main || { git stash -q && git switch -q main; }; }
drop() { git merge-base --is-ancestor v1 HEAD~1 && git reset -q --keep HEAD~1; }
push() { git push -q origin main; }
pull() {
	(cd "$OUT/colleague" && git pull -q && commit && git push -q)
	git pull -q --rebase --autostash origin main || git rebase --abort
	[ -z "$(git ls-files --unmerged)" ] || git reset -q --hard
}
collect_garbage() { git reflog expire --expire=now HEAD refs/heads/main && git gc -q --prune=now; }

# make_room leaves nothing in the way of good agents.
make_room() {
	git stash -q
	git switch -q main
	rm -rf .hfs # the board holds a dropped plan for done while another branch has it
	git rm -q --ignore-unmatch src/broken 'src/*.needs'
	git commit -qm 'By a person'
}

for move; do $move; done
