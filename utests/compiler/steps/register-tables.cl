// SHOWS-AFTER: vectorise

constant float steps[] = { 1, 2, 5, 10 };
constant uchar digits[] = "0123456789abcdef";
constant int many[256] = { 1, 2, 3 };
constant short halves[] = { 1, 2, 5, 10 };
global int changing[] = { 1, 2, 5, 10 };

// CASE: forced_width=16 avx2 avx512
// BEFORE: @llvm.masked.gather
// AFTER: plan: load float: table; under a mask: table
// AFTER: @llvm.x86.avx2.permd
//
// CASE: forced_width=8 sse4.2
// BEFORE: plan: load float: unrolled
// UNCHANGED
kernel void words(global float *out, global const int *at) { out[get_global_id(0)] = steps[at[get_global_id(0)]]; }

// CASE: forced_width=16
// BEFORE: plan: load i8: gather
// AFTER: @llvm.x86.ssse3.pshuf.b
kernel void bytes(global uchar *out, global const int *at) { out[get_global_id(0)] = digits[at[get_global_id(0)]]; }

// CASE: forced_width=8
// BEFORE: @llvm.masked.gather
// UNCHANGED
kernel void too_large(global int *p) { p[get_global_id(0)] = many[p[get_global_id(0)]]; }

// CASE: forced_width=8
// BEFORE: plan: load i16: gather
// UNCHANGED
kernel void shorts(global int *p) { p[get_global_id(0)] = halves[p[get_global_id(0)]]; }

// CASE: forced_width=8
// BEFORE: @llvm.masked.gather
// UNCHANGED
kernel void not_constant(global int *p) { p[get_global_id(0)] = changing[p[get_global_id(0)]]; }

// CASE: forced_width=8
// BEFORE: @llvm.masked.gather
// UNCHANGED
kernel void argument(global int *p, constant int *table) { p[get_global_id(0)] = table[p[get_global_id(0)]]; }

struct __attribute__((packed)) loose { int word; };

// CASE: forced_width=8
// BEFORE: @llvm.masked.gather
// UNCHANGED
kernel void misaligned(global int *p) { p[get_global_id(0)] = ((constant struct loose *)((constant char *)steps + p[get_global_id(0)]))->word; }

// CASE: forced_width=8
// BEFORE: load volatile float
// UNCHANGED
kernel void is_volatile(global int *p) { p[get_global_id(0)] = ((volatile constant float *)steps)[p[get_global_id(0)]]; }
