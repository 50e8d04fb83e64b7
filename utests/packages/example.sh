#!/bin/bash
# The Python example gives exact counts, and the driver's reason for a counter that it cannot have.
set -euo pipefail
python=$1 example=$2 tool=$3
# shellcheck source=utests/packages/expect.sh
. "$(dirname "$0")/expect.sh"
export PYOPENCL_NO_CACHE=1

expect 0 '^flops +2097152 count$' "$python" "$example" flops nonesuch instructions global-load-bytes
also '^global-load-bytes +8388608 bytes$'
also '^nonesuch +is not available: there is no such counter$'
reason=$("$tool" counters instructions | sed -n 's/^\[1\] //p') || true
if [[ $reason ]]; then
	grep -F "is not available: $reason" <<<"$output"
else
	also '^instructions +([0-9]+ count|was not measured)$'
fi
expect 1 'no such counter' "$python" "$example" nonesuch
