#!/bin/bash
# What chronocl-cc makes of typical kernels, for every target: decisions.sh CHRONOCL_CC
# Right results do not show that a kernel ran in lanes, or that its accesses were proved consecutive.
set -eu
cc=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/kernels.cl" <<'CL'
kernel void bounded(global float *out, global const float *in, uint n)
{
	uint x = get_global_id(0), y = get_global_id(1);
	if (x > 0 && x < n)
		out[y * n + x] = in[y * n + x - 1] + lgamma(in[y * n + x]);
}
kernel void row_sum(global float *out, global const float *in, int n)
{
	float sum = 0;
	for (int k = 0; k < n; k++)
		sum += in[get_global_id(0) * n + k];
	out[get_global_id(0)] = sum;
}
kernel void scale(global float8 *p) { p[get_global_id(0)] = mad(p[get_global_id(0)], 3, 1); }
kernel void bins(global int *p)
{
	local int counts[64];
	atomic_inc(&counts[p[get_global_id(0)]]);
	barrier(CLK_LOCAL_MEM_FENCE);
	p[get_global_id(0)] = counts[get_local_id(0)];
}
kernel void blocks(global float *out, global const float *in, int n)
{
	for (int k = 0; k < n; k++)
		out[get_global_id(0) * n + k] = 2 * in[get_global_id(0) * n + k];
}
kernel void tiles(global float *out, int n) { out[get_local_id(0) / 16 * n + get_local_id(0) % 16] = 1; }
kernel void row_scan(global float *out, global const float *in, int n)
{
	float sum = 0;
	for (int k = 0; k < n; k++)
		out[get_global_id(0) * n + k] = sum += in[get_global_id(0) * n + k];
}
kernel void wraps(global float *p, int n, int by) { p[((int)get_global_id(0) + by) % n] = 1; }
kernel void halves(global float *out, global const float *in) { out[get_global_id(0)] = in[get_global_id(0) / 2]; }
kernel void tally(global int *p, global const int *at) { atomic_inc(p + at[get_global_id(0)]); }
kernel void tickets(global int *p, global int *at) { at[get_global_id(0)] = atomic_inc(p + at[get_global_id(0)]); }
constant float steps[] = { 1, 2, 5, 10 };
kernel void step_of(global float *p) { p[get_global_id(0)] = steps[(int)p[get_global_id(0)]]; }
kernel void chain(global float *p) {
	float x = p[get_global_id(0)];
	for (int i = 0; i < 48; i++) x = (((x * x + 1) * x + 2) * x + 3) * x + 4;
	p[get_global_id(0)] = x;
}
kernel void votes(global int *p) { p[get_global_id(0)] = sub_group_reduce_add(p[get_global_id(0)]); }
kernel void lock(global int *p) { while (atomic_xchg(p, 1)) {} }
CL
"$cc" build -o "$work/module" "$work/kernels.cl" -- -cl-std=CL3.0

passed=0 failed=0
# check KERNEL TARGET has|lacks PATTERN: searches the explanation and the final IR.
check() {
	local found=lacks
	"$cc" kernel -o "$work/kernel.so" --name "$1" --target "$2" --variant 0.40.1 --explain \
		--print-after export "$work/module" 2>"$work/log" || { cat "$work/log"; exit 1; }
	if grep -Eq "$4" "$work/log"; then found=has; fi
	if [ "$found" = "$3" ]; then
		passed=$((passed + 1))
	else
		failed=$((failed + 1))
		echo "$1 for $2 $found /$4/"
	fi
}

for target in sse2 sse4.2 avx2 avx512; do
	check bounded $target has "^bounded: (16|32|64) lanes"
	check bounded $target lacks "masked.gather"
	check row_sum $target has "load <4 x float>"
	check scale $target has "vectors are kept whole"
	check bins $target lacks "atomicrmw"
	check blocks $target has "fmul <(4|8|16) x float>"
	check tiles $target lacks "store float"
	check row_scan $target has "store <4 x float>"
	check wraps $target lacks "fdiv <"
	check halves $target has "shufflevector .*<i32 0, i32 0, i32 1, i32 1"
	check tally $target has "llvm.memset.*i64 8192"
	check tickets $target lacks "llvm.memset.*i64 8192"
	check votes $target lacks "barriers; a chunk"
	check lock $target has "not vectorised: a loop may wait"
done
check chain avx2 has "^chain: 64 lanes"
check step_of avx2 has "avx2.permd"
check bounded sse4.2 has "@Sleef_cinz_lgammaf4_u10sse4"
check bounded avx2 has "@Sleef_finz_lgammaf8_u10avx2"
check bounded avx512 has "@Sleef_finz_lgammaf16_u10avx512f"
echo "$passed passed, $failed failed"
[ "$failed" = 0 ]
