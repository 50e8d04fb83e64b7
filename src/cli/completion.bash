# Bash completion for chronocl. It asks the tool, so it knows every command, option and counter.

_chronocl_offer() {
	mapfile -t COMPREPLY < <(compgen "$@")
}

_chronocl() {
	local tool=${COMP_WORDS[0]} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]} i
	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_chronocl_offer -W "$("$tool" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p')" -- "$word"
		return
	fi
	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		((i + 1 < COMP_CWORD)) || _chronocl_offer -c -- "$word"
		return
	done

	if [[ $word == -* ]]; then
		_chronocl_offer -W "$("$tool" "$command" --help 2>/dev/null |
			sed -n 's/^  \(-., \|    \)\(--[a-z-]\+\).*/\2/p')" -- "$word"
	elif [[ $command == counters || ${COMP_WORDS[COMP_CWORD - 1]} == --counters ]]; then
		_chronocl_offer -P "${word%"${word##*,}"}" -W "exact $("$tool" counters 2>/dev/null |
			sed -n 's/^\([^ ]\+\) .*  yes  .*/\1/p')" -- "${word##*,}"
	elif [[ $command == bench ]]; then
		_chronocl_offer -W gemv -- "$word"
	fi
}

complete -o default -F _chronocl chronocl
