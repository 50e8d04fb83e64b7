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

# This is after the barrier. The frames are scaled, stirred and the kernel.
log=$(gdb -q -batch -ex 'set breakpoint pending on' -ex 'break program.cl:3 if work_item.global_id[0] == 7' -ex run \
	-ex 'print x' -ex up -ex 'print k' -ex up -ex 'print i' -ex 'print tile[2]' \
	-ex 'print work_item.local_id' --args "$1" in_the_reference_mode 2>&1) || true
if [ "$(sed -n 's/^[$][0-9] = //p' <<<"$log" | xargs)" = "7 0 7 20 {7, 0, 0}" ]; then
	passed=$((passed + 1))
else
	failed=$((failed + 1))
	echo "$log"
fi
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
