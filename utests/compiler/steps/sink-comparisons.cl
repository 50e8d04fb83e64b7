#define TWICE(condition) \
	bool holds = condition; \
	if (holds) \
		p[x] = 1; \
	barrier(CLK_GLOBAL_MEM_FENCE); \
	if (holds) \
		q[x] = 2

// CASE:
// BEFORE: %[[HOLDS:[0-9]+]] = icmp
// BEFORE: call {{.*}}@chronocl.barrier
// BEFORE-NEXT: br i1 %[[HOLDS]]
// AFTER: call {{.*}}@chronocl.barrier
// AFTER-NEXT: %[[AGAIN:[0-9]+]] = icmp
// AFTER-NEXT: br i1 %[[AGAIN]]
kernel void strided(global int *p, global int *q, int n)
{
	int x = get_global_id(0);
	TWICE(x < n);
}

// CASE:
// BEFORE: %[[HOLDS:[0-9]+]] = icmp
// BEFORE: call {{.*}}@chronocl.barrier
// BEFORE-NEXT: br i1 %[[HOLDS]]
// UNCHANGED
kernel void varying(global int *p, global int *q, int n)
{
	int x = get_global_id(0);
	TWICE(p[x] < n);
}

// CASE:
// BEFORE: %[[HOLDS:[0-9]+]] = icmp
// BEFORE: call {{.*}}@chronocl.barrier
// BEFORE-NEXT: br i1 %[[HOLDS]]
// UNCHANGED
kernel void same_for_all(global int *p, global int *q, int n)
{
	int x = get_global_id(0);
	TWICE(n > 5);
}

// CASE:
// BEFORE: %[[HOLDS:[0-9]+]] = icmp
// BEFORE-NEXT: br i1 %[[HOLDS]]
// UNCHANGED
kernel void already_beside(global int *p, int n)
{
	if ((int)get_global_id(0) < n)
		p[get_global_id(0)] = 1;
}
