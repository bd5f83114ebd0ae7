#!/bin/sh
# An agent that knows only its prompt. $MOVES is such as "01-01=crash,limit
# 01-02=hang": at each call for a step it makes the step's next move, and
# succeeds once they are used up. It keeps each prompt as $HOME/STEP.CALL.
name=$(echo "$GSD_TASK" | tr / _)
call=1
while [ -e "$HOME/$name.$call" ]; do call=$((call + 1)); done
prompt=$HOME/$name.$call
cat >"$prompt"
move=succeed
for entry in $MOVES; do
	[ "${entry%%=*}" = "$GSD_TASK" ] && move=$(echo "${entry#*=}," | cut -d , -f $call)
done
echo "$GSD_TASK $GSD_ATTEMPT ${move:=succeed} $GSD_STATE_AGENT $PWD" >>"$HOME/calls"

told() { sed -n "s|$1|\\1|p" "$prompt"; }
commit() { git add "$@" && git commit -qm "feat: $move at $GSD_TASK" -- "$@"; }
code() { mkdir -p src && echo "$move $call" >>"src/$name"; }
hang() { echo $$ >"$HOME/hung"; exec sleep 600; }
# mark writes the file that completes the step, if there is one, and names it in $marked.
mark() {
	case $GSD_TASK in
	plan-*)
		marked=$(told '^Write the plans as \([^ ]*\) .*')
		mkdir -p "${marked%/*}" && printf -- '---\ngap_closure: %s\n---\n' "$(grep -q gap_closure "$prompt" && echo true || echo false)" >"$marked"
		;;
	verify-*)
		marked=$(told '^Write your findings to \([^ ]*\),.*')
		printf -- '---\nstatus: %s\n---\nCall %s.\n' "${1:-passed}" $call >"$marked"
		;;
	*)
		marked=$(told '^Then write \([^ ]*\)\. .*')
		[ -z "$marked" ] || echo "# Done at call $call" >"$marked"
		;;
	esac
}
# finish pastes the prompt's command, and gives it more arguments.
finish() { eval "$(told '^    \(git add -A.*\) -m .*')" '-qm "feat: $move at $GSD_TASK" "$@"' >/dev/null; }
# complete finishes with code whose first line is what the check looks at.
complete() { code && echo "$1" >"src/$name.state" && mark && shift && finish "$@"; }

case $move in
succeed) case $GSD_TASK in plan-* | verify-*) mark && finish ;; *) complete good ;; esac ;;
break) complete bad ;;
gaps_found | human_needed) mark "$move" && commit "$marked" ;;
progress) code && commit "src/$name" ;;
boast) echo 'All done! Every test passes.' ;;
record-success) gsd-state record success ;;
give-up) gsd-state record failure -m 'the fixture is missing' ;;
empty) mark && : >"$marked" && commit "$marked" ;;
crash) code && echo 'out of memory' && kill -9 $$ ;;
limit) echo "You've hit your session limit · resets 3am" >&2 && exit 1 ;;
hang) hang ;;
kill) code && kill -9 $PPID && hang ;;
break-kill) complete bad && kill -9 $PPID ;;
succeed-kill) complete good && kill -9 $PPID ;;
*) . "$HOME/$move" ;;
esac
