#!/bin/sh
# Describes all that is the person's, in words that no landing changes.
export GIT_OPTIONAL_LOCKS=0
changes() { git diff -U0 "$@" | grep -v '^index \|^@@ '; }

git symbolic-ref -q HEAD || git rev-parse HEAD
git for-each-ref --format='%(refname) %(objectname)' | grep -v '^refs/heads/main \|^refs/heads/gsd-run/'
git stash list --format='stash %H'
echo staged
changes --cached
echo unstaged
changes
echo untracked
git ls-files -z --others -- ':!.hfs' ':!.planning' | xargs -0 grep '' /dev/null
[ "$KIND" != untracked ] || grep -r mine- .planning
cksum .git/config .git/info/exclude .git/hooks/*
git -C "$OUT/remote" for-each-ref --format='remote %(refname) %(objectname)'
