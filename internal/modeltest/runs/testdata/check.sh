#!/bin/sh
# Fails for broken code, and for code that needs a file that is not there. If it
# passes, it notes the tree of the files that it saw.
PATH=$PLAIN_PATH
echo check >&9
read -r _ <&8
[ ! -e src/broken ] || exit 1
for needs in src/*.needs; do
	[ ! -e "$needs" ] || [ -e "$(cat "$needs")" ] || exit 1
done
export GIT_INDEX_FILE="$OUT/index-$$"
git add -A && git write-tree >>"$OUT/passed"
echo passed >&9
