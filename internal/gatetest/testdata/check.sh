#!/bin/sh
# Fails for broken code, and for code that needs a file that is not there.
[ ! -e src/broken ] || exit 1
for needs in src/*.needs; do
	[ ! -e "$needs" ] || [ -e "$(cat "$needs")" ] || exit 1
done
