// CASE: sse4.2 avx2
// BEFORE: %[[POSITIVE:[0-9]+]] = fcmp ogt <N x float>
// BEFORE: br
// BEFORE: select <N x i1> %[[POSITIVE]]
// AFTER: %[[POSITIVE:[0-9]+]] = fcmp ogt <N x float>
// AFTER-NEXT: %[[MASK:[0-9]+]] = sext <N x i1> %[[POSITIVE]] to <N x i32>
// AFTER: br
// AFTER: %[[AGAIN:[0-9]+]] = icmp slt <N x i32> %[[MASK]], zeroinitializer
// AFTER-NEXT: select <N x i1> %[[AGAIN]]
//
// Mask registers hold booleans as they are.
// CASE: avx512
// BEFORE: fcmp ogt <N x float>
// UNCHANGED
kernel void across_blocks(global float *p, int n)
{
	float x = p[get_global_id(0)];
	bool positive = x > 0;
	for (int k = 0; k < n; k++)
		x = positive ? x * x : x + 1;
	p[get_global_id(0)] = x;
}

// CASE:
// BEFORE: %[[POSITIVE:[0-9]+]] = fcmp ogt <N x float>
// BEFORE-NOT: br
// BEFORE: select <N x i1> %[[POSITIVE]]
// UNCHANGED
kernel void within_block(global float *p) { p[get_global_id(0)] = p[get_global_id(0)] > 0 ? 3 : 5; }
