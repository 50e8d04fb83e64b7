#!/bin/bash
# gdb stops at a line of a kernel that was built with -g, and shows its text and its callers: lines.sh TEST_LINES
set -eu
if ! gdb -q -batch -ex run /bin/true 2>&1 | grep -q 'exited normally'; then
	echo "gdb is missing, or may not trace a process here"
	exit 77
fi

passed=0 failed=0
for test in in_lanes one_item_at_a_time in_the_reference_mode; do
	log=$(gdb -q -batch -ex 'set breakpoint pending on' -ex 'break program.cl:3' -ex run -ex backtrace \
		--args "$1" $test 2>&1) || true
	if grep -qF 'return x * 7919;' <<<"$log" && grep -q '^#0 .*scaled .*program.cl:3$' <<<"$log" &&
		grep -q '^#1 .*stirred .*program.cl:8$' <<<"$log" && grep -q '^#2 .*k .*program.cl:12$' <<<"$log"; then
		passed=$((passed + 1))
	else
		failed=$((failed + 1))
		echo "$log"
	fi
done
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
