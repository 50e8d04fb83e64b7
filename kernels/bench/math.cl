/* Arithmetic: builtins, vector types, doubles and integer mixing. */

// bench: gravity size=4096x1 group=64x1 n=2048 in=float out=float
kernel void gravity(global float *out, global const float4 *bodies, global const float4 *others, int n)
{
	float3 here = bodies[get_global_id(0)].xyz, pull = 0;
	for (int k = 0; k < n; k++) {
		float3 apart = others[k].xyz - here;
		float closeness = rsqrt(dot(apart, apart) + 0.01f);
		pull += apart * (others[k].w * closeness * closeness * closeness);
	}
	out[get_global_id(0)] = length(pull);
}

// bench: polynomial_float8 size=131072x1 group=0x0 n=64 in=float out=float
kernel void polynomial_float8(global float8 *out, global const float8 *points, global const float *terms,
                              int n)
{
	float8 x = points[get_global_id(0)], sum = 0;
	for (int k = 0; k < n; k++)
		sum = mad(sum, x, terms[k]);
	out[get_global_id(0)] = sum;
}

// bench: complex_product size=1048576x1 group=0x0 n=0 in=float out=float
kernel void complex_product(global float2 *out, global const float2 *a, global const float2 *b, int n)
{
	int i = get_global_id(0);
	out[i] = (float2)(a[i].x * b[i].x - a[i].y * b[i].y, a[i].x * b[i].y + a[i].y * b[i].x);
}

// bench: great_circle size=524288x1 group=0x0 n=0 in=float out=float
kernel void great_circle(global float *out, global const float2 *from, global const float2 *to, int n)
{
	size_t i = get_global_id(0);
	float2 halves = sin((to[i] - from[i]) / 2);
	float chord = halves.x * halves.x + cos(from[i].x) * cos(to[i].x) * halves.y * halves.y;
	out[i] = 2 * atan2(sqrt(chord), sqrt(1 - chord));
}

// bench: activations size=1048576x1 group=0x0 n=0 in=float out=float
kernel void activations(global float *out, global const float *a, global const float *b, int n)
{
	size_t i = get_global_id(0);
	float x = 8 * a[i] - 4;
	out[i] = log(1 + exp(x)) + tanh(x) * pow(b[i], 2.2f);
}

// bench: kepler_double size=131072x1 group=0x0 n=6 in=double out=double
kernel void kepler_double(global double *out, global const double *phases, global const double *shapes, int n)
{
	size_t i = get_global_id(0);
	double mean = 6 * phases[i], eccentricity = 0.5 * shapes[i], anomaly = mean;
	for (int k = 0; k < n; k++)
		anomaly -= (anomaly - eccentricity * sin(anomaly) - mean) / (1 - eccentricity * cos(anomaly));
	out[i] = anomaly;
}

// bench: pendulum_double size=32768x1 group=64x1 n=400 in=double out=double
kernel void pendulum_double(global double *out, global const double *angles, global const double *speeds,
                            int n)
{
	size_t i = get_global_id(0);
	double angle = angles[i], speed = speeds[i];
	for (int k = 0; k < n; k++) {
		speed -= 0.01 * (angle * (1 - angle * angle * (1.0 / 6)) + 0.05 * speed);
		angle += 0.01 * speed;
	}
	out[i] = angle * angle + speed * speed;
}

// bench: mix_rounds size=262144x1 group=0x0 n=48 in=bits out=bits
kernel void mix_rounds(global uint *out, global const uint *a, global const uint *keys, int n)
{
	size_t i = get_global_id(0);
	uint left = a[i], right = i;
	for (int k = 0; k < n; k++) {
		left = (rotate(left, 24u) + right) ^ keys[k];
		right = rotate(right, 3u) ^ left;
	}
	out[i] = left + popcount(right);
}

// bench: modular_power size=65536x1 group=0x0 n=1000003 in=bits out=bits
kernel void modular_power(global uint *out, global const uint *bases, global const uint *unused, int n)
{
	ulong base = bases[get_global_id(0)] % n, power = 1;
	for (uint exponent = n - 2; exponent; exponent /= 2) {
		if (exponent & 1)
			power = power * base % n;
		base = base * base % n;
	}
	out[get_global_id(0)] = power;
}

// bench: functions_double size=262144x1 group=0x0 n=8 in=double out=double
kernel void functions_double(global double *out, global const double *a, global const double *b, int n)
{
	double x = a[get_global_id(0)] * n - 3;
	out[get_global_id(0)] = sin(x) + atan(x) + sinh(x) + erfc(x);
}
