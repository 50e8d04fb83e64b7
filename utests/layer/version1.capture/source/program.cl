typedef struct {
	float weight;
	int count;
} tally;
kernel void k(global float *whole, global float *part, global const float *again, global tally *tallies,
              read_only image2d_t in, write_only image2d_t out, sampler_t sampler, local float *scratch,
              tally step, long big, global float *nothing)
{
	int i = get_global_id(0), l = get_local_id(0);
	scratch[l] = i;
	barrier(CLK_LOCAL_MEM_FENCE);
	part[i] += scratch[l ^ 1] + (nothing ? 1 : 0);
	whole[i] = again[i + 512] * step.weight;
	tallies[i] = (tally){ whole[i] / 3, step.count + (big >> 40) };
	int2 at = (int2)(i % 16, i / 16);
	write_imagef(out, at, read_imagef(in, sampler, convert_float2(at) * 0.125f + 0.03125f));
}
