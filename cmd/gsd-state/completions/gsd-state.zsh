#compdef gsd-state
# Completion of gsd-state for zsh. The program itself says what may come next.

_gsd-state() {
	local -a reply
	reply=("${(@f)$(${~words[1]} __complete "${(@Q)words[1,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
	compset -P 1 '--*='
	case $reply[1] in
	files) _files ;;
	directories) _files -/ ;;
	*)
		shift reply
		reply=("${(@)reply#$IPREFIX}")
		reply=("${(@)reply/$'\t'/:}")
		_describe gsd-state reply
		;;
	esac
}

# The file is either loaded from $fpath, as the function's body, or sourced.
if [[ $funcstack[1] == _gsd-state ]]; then
	_gsd-state "$@"
else
	compdef _gsd-state gsd-state
fi
