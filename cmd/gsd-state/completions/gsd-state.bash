# Completion of gsd-state for bash. The program itself says what may come next.

_gsd_state() {
	local word kind words=() current=${COMP_WORDS[COMP_CWORD]}
	# Bash splits --flag=value into three words.
	for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
		[[ $word == = ]] || words+=("$word")
	done
	[[ $current == = ]] && current=
	COMPREPLY=()
	{
		read -r kind
		while IFS=$'\t' read -r word _; do
			COMPREPLY+=("$word")
		done
	} < <("${1/#\~/$HOME}" __complete "${words[@]}" "$current" 2>/dev/null)
	# The bash of macOS has no compopt, and offers files whenever there is no word.
	case $kind in
	files) ;;
	directories) compopt +o default -o dirnames 2>/dev/null ;;
	*) compopt +o default 2>/dev/null ;;
	esac
	return 0
}

complete -o default -F _gsd_state gsd-state
