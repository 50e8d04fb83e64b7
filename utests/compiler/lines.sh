#!/bin/bash
# gdb stops at a line of a kernel that was built with -g, and shows its text and its callers: lines.sh CHRONOCL
set -eu
tool=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if ! gdb -q -batch -ex run /bin/true 2>&1 | grep -q 'exited normally'; then
	echo "gdb is missing, or may not trace a process here"
	exit 77
fi

cat >"$work/lines.cl" <<'CL'
int scaled(int x)
{
	return x * 7919;
}
__attribute__((noinline)) int stirred(int x)
{
	for (int k = 0; k < x % 4; k++)
		x = scaled(x) >> 9;
	return x;
}
kernel void lines(global int *p)
{
	size_t i = get_global_id(0);
	int x = p[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	p[i] = stirred(x);
}
CL

passed=0 failed=0
# In lanes, one item at a time, and in the reference mode. The tool runs a kernel in a child process.
for settings in "16 -g" "1 -g" "0 -g -cl-opt-disable"; do
	read -r width options <<<"$settings"
	CHRONOCL_CPU_WIDTH=$width gdb -q -batch -ex 'set breakpoint pending on' -ex 'set follow-fork-mode child' \
		-ex 'tcatch fork' -ex run -ex 'set follow-fork-mode parent' -ex 'break program.cl:3' -ex continue -ex backtrace \
		--args "$tool" run --build "$options" "$work/lines.cl" p=range:64 >"$work/log" 2>&1 || true
	if grep -qF 'return x * 7919;' "$work/log" && grep -q '^#0 .*scaled .*program.cl:3$' "$work/log" &&
		grep -q '^#1 .*stirred .*program.cl:8$' "$work/log" && grep -q '^#2 .*lines .*program.cl:16$' "$work/log"; then
		passed=$((passed + 1))
	else
		failed=$((failed + 1))
		cat "$work/log"
	fi
done
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
