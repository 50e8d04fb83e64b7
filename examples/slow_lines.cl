/* A kernel with lines that are slower than they look. docs/lines.md profiles it. */
float tone(float x)
{
	float lifted = x * 0.9f + 0.1f;
	return pow(lifted, 2.2f);
}

kernel void develop(global float *out, global const float *in)
{
	uint i = get_global_id(0), n = get_global_size(0);
	float x = in[i];
	float grain = in[i * 2654435761u % n];
	x += 0.01f * grain;
	for (int k = 0; k < 4; k++)
		x = x / 1.7 + 0.1;
	out[i] = tone(x);
}
