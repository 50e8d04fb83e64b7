#define FILL(t) t[0] = 3, t[1] = 5, t[2] = 8, t[3] = 13
#define LOOK_UP(t) p[get_global_id(0)] = t[p[get_global_id(0)]]

// CASE: forced_width=8
// BEFORE: alloca [4 x i32], align 4{{$}}
// AFTER: alloca [4 x i32], align 4, !chronocl.shared
kernel void constants(global int *p)
{
	int t[4];
	FILL(t);
	LOOK_UP(t);
}

// CASE: forced_width=8
// BEFORE: alloca [4 x i32]
// UNCHANGED
kernel void own_value(global int *p)
{
	int t[4];
	FILL(t);
	t[2] = get_global_id(0);
	LOOK_UP(t);
}

// CASE: forced_width=8
// BEFORE: alloca [4 x i32]
// UNCHANGED
kernel void own_place(global int *p)
{
	int t[4];
	FILL(t);
	t[get_global_id(0) & 3] = 1;
	LOOK_UP(t);
}

// CASE: forced_width=8
// BEFORE: alloca [4 x i32]
// BEFORE: br i1
// BEFORE: store i32 21
// UNCHANGED
kernel void two_blocks(global int *p)
{
	int t[4];
	FILL(t);
	if (get_global_id(0) & 1)
		t[2] = 21, p[get_global_id(0)] = 2;
	LOOK_UP(t);
}

__attribute__((noinline)) void change(int *t) { t[1] = get_global_id(0); }

// CASE: forced_width=8
// BEFORE-DAG: alloca [4 x i32]
// BEFORE-DAG: call {{.*}}change(
// UNCHANGED
kernel void escapes_to_call(global int *p)
{
	int t[4];
	FILL(t);
	change(t);
	LOOK_UP(t);
}

// CASE: forced_width=8
// BEFORE: %[[T:[0-9]+]] = alloca [4 x i32]
// BEFORE: store volatile ptr %[[T]]
// UNCHANGED
kernel void escapes_to_memory(global int *p)
{
	int t[4];
	FILL(t);
	private int *volatile alias = t;
	alias[1] = get_global_id(0);
	LOOK_UP(t);
}
