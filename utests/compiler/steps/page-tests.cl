// SHOWS-AFTER: vectorise

#define IF_WANTED(element) out[get_global_id(0)] = wanted[get_global_id(0)] ? element : 0

// Only AVX-512 masks a load of bytes. 4080 is the last start of 16 within a page.
// CASE: forced_width=16 sse4.2 avx2
// BEFORE: plan: load i8: span; under a mask: span if all are active
// AFTER: plan: load i8: span; under a mask: span if in one page
// AFTER: and i32 %_, 4095
// AFTER-NEXT: icmp ule i32 %_, 4080
kernel void bytes(global int *out, global const int *wanted, global const uchar *in) { IF_WANTED(in[get_global_id(0)]); }

// CASE: forced_width=8 sse4.2
// BEFORE: plan: load float: span; under a mask: span if all are active
// AFTER: plan: load float: span; under a mask: span if in one page
//
// CASE: forced_width=8 avx2 avx512
// BEFORE: @llvm.masked.load
// UNCHANGED
kernel void words(global float *out, global const int *wanted, global const float *in) { IF_WANTED(in[get_global_id(0)]); }

// CASE: forced_width=8
// BEFORE: plan: load i8: span; under a mask: span if all are active
// UNCHANGED
kernel void backwards(global int *out, global const int *wanted, global const uchar *in) { IF_WANTED(in[999 - get_global_id(0)]); }

// CASE: forced_width=8
// BEFORE: plan: load i8: strided; under a mask: strided if all are active
// UNCHANGED
kernel void long_row(global int *out, global const int *wanted, global const uchar *in) { IF_WANTED(in[200 * get_global_id(0)]); }

// CASE: forced_width=8
// BEFORE: load volatile i8
// UNCHANGED
kernel void is_volatile(global int *out, global const int *wanted, volatile global uchar *in) { IF_WANTED(in[get_global_id(0)]); }

// CASE: forced_width=8
// BEFORE: plan: store i8: span; under a mask: span if all are active
// UNCHANGED
kernel void stores(global uchar *out, global const int *wanted)
{
	if (wanted[get_global_id(0)])
		out[get_global_id(0)] = 1;
}
