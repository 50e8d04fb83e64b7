// SHOWS-AFTER: vectorise

#define ID get_global_id(0)
#define SCALED (int)(ID * scale)

// CASE: avx512 forced_width=32
// BEFORE: plan: load float: gather; under a mask: gather
// AFTER: plan: load float: windows or gather; under a mask: windows or gather
// AFTER: load volatile i8
// AFTER: 4095
// AFTER-COUNT-2: @llvm.x86.avx512.vpermi2var.d.512
//
// AVX2 has no permutation of two registers.
// CASE: avx2 forced_width=32
// BEFORE: plan: load float: gather
// UNCHANGED
//
// Too few lanes to fill a register.
// CASE: avx512 forced_width=8
// BEFORE: plan: load float: gather
// UNCHANGED
//
// Offsets may need 64 bits.
// CASE: avx512 forced_width=32 huge
// BEFORE: plan: load float: gather
// UNCHANGED
kernel void floats(global float *out, global const float *in, float scale) { out[ID] = in[SCALED]; }

// A pixel may lie across two words.
// CASE: avx512 forced_width=16
// BEFORE: plan: load <3 x i8>: gather
// AFTER: plan: load <3 x i8>: windows or gather
// AFTER-COUNT-2: @llvm.x86.avx512.vpermi2var.d.512
// AFTER: @llvm.fshr
kernel void pixels(global int *out, global const uchar *in, float scale)
{
	uchar3 pixel = vload3(SCALED, in);
	out[ID] = pixel.x * pixel.y + pixel.z;
}

// A window has room for half as many.
// CASE: avx512 forced_width=16
// BEFORE: plan: load double: gather
// AFTER: plan: load double: windows or gather
// AFTER-COUNT-2: @llvm.x86.avx512.vpermi2var.d.512
kernel void doubles(global double *out, global const double *in, float scale) { out[ID] = in[SCALED]; }

constant int one = 1, two = 2;
constant int *constant numbers[] = { &one, &two, &one };

// CASE: avx512 forced_width=16
// BEFORE: plan: load ptr addrspace(2): gather
// AFTER: plan: load ptr addrspace(2): windows or gather
// AFTER: inttoptr <16 x i64>
kernel void pointers(global int *out, float scale) { out[ID] = *numbers[SCALED]; }

// CASE: avx512 forced_width=16
// BEFORE: plan: load float: span if the stride holds, else gather
// AFTER: plan: load float: span if the stride holds, else windows or gather
kernel void border(global float *out, global const float *in, int n) { out[ID] = in[clamp((int)ID - 2, 0, n)]; }

// CASE: avx512 forced_width=16
// BEFORE: plan: load float: strided if the stride holds, else gather
// UNCHANGED
kernel void far_apart(global float *out, global const float *in, int n) { out[ID] = in[min((int)ID, n) * 100]; }

// CASE: avx512 forced_width=16
// BEFORE: plan: store float: loop
// UNCHANGED
kernel void stores(global float *out, float scale) { out[SCALED] = 1; }

// CASE: avx512 forced_width=16
// BEFORE: load volatile float
// UNCHANGED
kernel void is_volatile(global float *out, volatile global float *in, float scale) { out[ID] = in[SCALED]; }
