#!/bin/bash
# What only the AArch64 targets write, and no result under an emulator would show: instructions.sh CHRONOCL_CC
set -euo pipefail
compiler=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect TARGET PATTERN BODY
expect() {
	echo "constant uchar table[64] = { 3, 1, 4, 1, 5 };
	      kernel void k(global uint *p, global uint *q) { size_t i = get_global_id(0); $3 }" >"$work/k.cl"
	"$compiler" build -o "$work/module" "$work/k.cl" -- -cl-std=CL3.0
	"$compiler" kernel -o "$work/k.so" --name k --variant 0.10.1.10 --target "$1" --verify-after all \
		--print-after export "$work/module" 2>"$work/ir"
	grep -qE "$2" "$work/ir" && return
	echo "FAILED: no '$2' for '$3' on $1" >&2
	exit 1
}

expect armv8.0 'atomicrmw add .* acq_rel' 'if (atomic_inc(q) == 99) p[0] = p[i];'
expect armv8.0 'atomicrmw umax .* acq_rel' 'p[i] = atomic_max(q + i, 7);'
expect armv8.0 'atomicrmw add .* monotonic' 'atomic_inc(q + p[i]);'
expect armv8.0 'neon.tbl4' 'p[i] = table[q[i] % 64];'
expect armv8.2 'neon.udot' 'p[i] = dot_4x8packed_uu_uint(p[i], q[i]);'
expect armv8.2 'neon.sdot' 'p[i] = dot_4x8packed_us_int(p[i], q[i]);'
expect armv8.0 'Sleef_finz_lgammaf4_u10advsimd' 'p[i] = lgamma((float)q[i]);'
echo passed
