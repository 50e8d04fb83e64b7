#define FILL(t) for (int k = 0; k < n; k++) t[k] = p[get_global_id(0) + k]

// CASE: forced_width=8
// BEFORE: alloca [32 x i32], align 4{{$}}
// AFTER: %[[T:[0-9]+]] = alloca [32 x i32], align 4, !chronocl.interleaved
// AFTER: %[[AT:[0-9]+]] = getelementptr i8, ptr %[[T]], i32 %_, !chronocl.narrow
// AFTER: store i32 %_, ptr %[[AT]]
kernel void array(global int *p, int n)
{
	int t[32];
	FILL(t);
	p[get_global_id(0)] = t[n / 2];
}

// A byte keeps its place within its word.
// CASE: forced_width=8
// BEFORE: load i8, ptr %
// AFTER: !chronocl.interleaved
// AFTER-DAG: and i32 %_, 3
// AFTER-DAG: and i32 %_, -4
// AFTER: load i8, ptr %
kernel void mixed_sizes(global int *p, int n, int at)
{
	int t[32];
	FILL(t);
	p[get_global_id(0)] = ((private char *)t)[at];
}

struct __attribute__((packed)) loose { int word; };

// CASE: forced_width=8
// BEFORE: alloca [32 x i32]
// BEFORE: load i32, ptr %_, align 1{{$}}
// UNCHANGED
kernel void misaligned(global int *p, int n, int at)
{
	int t[32];
	FILL(t);
	p[get_global_id(0)] = ((private struct loose *)((private char *)t + at))->word;
}

__attribute__((noinline)) int second(private int *t) { return t[1]; }

// CASE: forced_width=8
// BEFORE-DAG: alloca [32 x i32]
// BEFORE-DAG: call {{.*}}second(
// UNCHANGED
kernel void escapes_to_call(global int *p, int n)
{
	int t[32];
	FILL(t);
	p[get_global_id(0)] = second(t);
}

// CASE: forced_width=8
// BEFORE: alloca [32 x i32]
// BEFORE: ptrtoint
// UNCHANGED
kernel void escapes_as_integer(global int *p, int n, ulong by)
{
	int t[32];
	FILL(t);
	p[get_global_id(0)] = *(private int *)((ulong)t ^ by);
}

// CASE: forced_width=8
// BEFORE: alloca [32 x i32]
// BEFORE: store ptr
// UNCHANGED
kernel void escapes_to_memory(global int *p, int n)
{
	int t[32];
	FILL(t);
	private int *global *slots = (private int *global *)p;
	slots[get_global_id(0)] = t;
	p[get_global_id(0)] = *slots[n];
}

// CASE: forced_width=8
// BEFORE-COUNT-2: alloca [32 x i32]
// BEFORE: select i1 %_, ptr %_, ptr %_
// UNCHANGED
kernel void either_array(global int *p, int n)
{
	int t[32], u[32];
	FILL(t);
	u[n] = n;
	p[get_global_id(0)] = (get_global_id(0) & 1 ? t : u)[n / 2];
}

// CASE: forced_width=8
// BEFORE: alloca [4 x i32], align 4, !chronocl.shared
// UNCHANGED
kernel void shared_table(global int *p)
{
	int t[4];
	t[0] = 3, t[1] = 5, t[2] = 8, t[3] = 13;
	p[get_global_id(0)] = t[p[get_global_id(0)]];
}
