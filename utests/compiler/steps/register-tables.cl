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

#define OWN p[get_global_id(0)]

// Any table serves if the index cannot reach far.
// CASE: forced_width=16 avx512
// BEFORE: plan: load i32: windows or gather
// AFTER: plan: load i32: permuted table if in one page, else gather
// AFTER: icmp ule i32 %_, 3072
// AFTER-COUNT-8: @llvm.x86.avx512.vpermi2var.d.512
//
// CASE: forced_width=16 avx2
// BEFORE: plan: load i32: gather
// UNCHANGED
kernel void byte_index(global uint *p, global const uint *table) { OWN = table[OWN >> 24]; }

// CASE: forced_width=16 avx512
// BEFORE: plan: load i8: windows or gather
// AFTER: plan: load i8: permuted table if in one page
// AFTER: icmp ule i32 %_, 3840
kernel void byte_to_byte(global uchar *p, global const uchar *table) { OWN = table[OWN]; }

// CASE: forced_width=16 avx512
// BEFORE: plan: load i32: windows or gather
// UNCHANGED
kernel void long_reach(global uint *p, global const uint *table) { OWN = table[OWN >> 23]; }

// A word may lie across two of the table's.
// CASE: forced_width=16 avx512
// BEFORE: plan: load i32: windows or gather
// UNCHANGED
kernel void any_byte(global uint *p, global const uchar *table) { OWN = ((global struct loose *)(table + (OWN >> 24)))->word; }
