#!/bin/sh
# Makes the example of the README in the current directory, which must be empty:
# a night's work on two task lists. gsd-state must be on PATH.
set -eu
export GIT_AUTHOR_NAME=Demo GIT_AUTHOR_EMAIL=demo@example.com GIT_COMMITTER_NAME=Demo GIT_COMMITTER_EMAIL=demo@example.com
now=1768852800
after() {
	now=$((now + $1 * 60))
	export GIT_AUTHOR_DATE="@$now +0000" GIT_COMMITTER_DATE="@$now +0000"
}
attempt() { after "$1" && gsd-state record "$2" -m "${3:-}" >/dev/null 2>&1; }
list() {
	file=specs/$1/tasks.md n=0
	mkdir -p "specs/$1" && shift
	for title; do n=$((n + 1)) && echo "- [ ] T00$n $title"; done >"$file"
}

git init -q
list 001-accounts 'Create the users table' 'Add sign-up' 'Add sign-in' 'Send the welcome mail' 'Reset a lost password'
list 002-checkout 'Keep a basket' 'Work out the tax' 'Charge a card' 'Send a receipt'
gsd-state init >/dev/null
after 0 && git add . && git commit -qm 'Plan the shop'
attempt 14 success
attempt 31 success
attempt 22 failure 'the session test times out'
attempt 26 success
attempt 18 success
attempt 41 success
attempt 24 success
attempt 37 success
attempt 29 failure 'the payment sandbox rejects our key'
