# shellcheck shell=bash
# expect STATUS PATTERN COMMAND...: the command ends with that status, and a line of its output matches.
expect() {
	local wanted=$1 pattern=$2 status=0
	shift 2
	output=$("$@" 2>&1) || status=$?
	if ((status != wanted)) || ! grep -qE -- "$pattern" <<<"$output"; then
		printf '%s\n' "FAILED: $*" "wanted status $wanted and '$pattern', but got $status and:" "$output" >&2
		exit 1
	fi
	echo "ok: $*"
}

# The output of the last expect also has this.
also() {
	grep -qE -- "$1" <<<"$output" && return
	printf '%s\n' "FAILED: wanted '$1' in:" "$output" >&2
	exit 1
}
