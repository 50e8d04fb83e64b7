float twice(float x) { return x + x; }
__attribute__((noinline)) float kept(float x) { return x * x; }

// CASE:
// BEFORE: call {{.*}}twice(
// AFTER-NOT: twice(
// AFTER: fadd float
// AFTER-NOT: twice(
kernel void small(global float *p) { p[get_global_id(0)] = twice(p[get_global_id(0)]); }

// CASE:
// BEFORE: call {{.*}}kept(
// BEFORE: call {{.*}}twice(
// AFTER: define {{.*}}@chronocl.item(
// AFTER: call {{.*}}kept(
// AFTER-NOT: twice(
kernel void honours_noinline(global float *p) { p[get_global_id(0)] = twice(kept(p[get_global_id(0)])); }

// The kernel's own body always goes into the entry, so only this mode leaves every call.
// CASE: reference
// ALONE: the reference mode
// BEFORE: call {{.*}}twice(
// UNCHANGED
kernel void as_written(global float *p) { p[get_global_id(0)] = twice(p[get_global_id(0)]); }

__attribute__((noinline)) void meet(void) { barrier(CLK_LOCAL_MEM_FENCE); }

// Only the entry can be suspended, so noinline gives way.
// CASE:
// BEFORE: call {{.*}}meet(
// AFTER-NOT: meet(
// AFTER: define {{.*}}@chronocl.item(
// AFTER-NOT: meet(
// AFTER: call {{.*}}barrier
kernel void with_barrier(global float *p)
{
	p[get_global_id(0)] = twice(1);
	meet();
}

#define FOUR_TIMES(name, f) float name(float x) { return f(f(f(f(x)))); }
float level0(float x) { return x * x + 1; }
FOUR_TIMES(level1, level0)
FOUR_TIMES(level2, level1)
FOUR_TIMES(level3, level2)
FOUR_TIMES(level4, level3)
FOUR_TIMES(level5, level4)
FOUR_TIMES(level6, level5)
FOUR_TIMES(level7, level6)

// In full, this would be 16384 copies of level0.
// CASE: forced_width=8
// BEFORE: call {{.*}}level0(
// AFTER-NOT: level0(
// AFTER: call {{.*}}level{{[1-6]}}(
// AFTER-NOT: level0(
kernel void over_budget(global float *p) { p[get_global_id(0)] = level7(p[get_global_id(0)]); }

// A call would move every component through memory, so such a function goes in however often it is called.
uint8 mix8(uint8 a, uint8 b)
{
	for (int i = 0; i < 2; i++)
		a = (a >> 7 ^ a << 25 ^ a >> 18 ^ a << 14 ^ a >> 3) + (b >> 17 ^ b << 15 ^ b >> 19 ^ b << 13) + i;
	return a;
}
#define FOUR(x) x x x x

// CASE: forced_width=8
// BEFORE: call {{.*}}mix8(
// AFTER-NOT: mix8(
kernel void of_vectors(global uint8 *p)
{
	uint8 a = p[get_global_id(0)], b = ~a;
	FOUR(FOUR(FOUR(a = mix8(a, b); b = mix8(b, a);)))
	p[get_global_id(0)] = a + b;
}
