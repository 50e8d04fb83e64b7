// Five kernels as SYCL programs commonly write them. Prints each one's best time in microseconds, by the
// host's clock.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <sycl/sycl.hpp>

namespace
{
constexpr size_t ELEMENTS = 1 << 22;

template <typename Launch> void measure(const char *name, sycl::queue &queue, Launch launch)
{
	constexpr int RUNS = 25;
	double best = INFINITY;
	for (int run = 0; run < RUNS; run++) {
		auto start = std::chrono::steady_clock::now();
		launch();
		queue.wait_and_throw();
		std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
		best = std::min(best, time.count());
	}
	std::printf("%s %.1f\n", name, best);
}

void expect(double value, double expected)
{
	if (std::fabs(value - expected) <= 1e-3 * std::fabs(expected) + 1e-4)
		return;
	std::fprintf(stderr, "a result is %g, not %g\n", value, expected);
	std::exit(1);
}

void triad(sycl::queue &queue, const float *a, const float *b, float *out)
{
	measure("triad", queue, [&] {
		queue.parallel_for<class triad_kernel>(ELEMENTS,
		                                       [=](sycl::id<1> i) { out[i] = a[i] + 3 * b[i]; });
	});
	for (size_t i = 0; i < ELEMENTS; i += 997)
		expect(out[i], a[i] + 3 * b[i]);
}

void tiled_product(sycl::queue &queue, const float *a, const float *b, float *out)
{
	constexpr size_t SIDE = 512, TILE = 16;
	auto submit = [&](sycl::handler &handler) {
		sycl::local_accessor<float, 2> left({ TILE, TILE }, handler), right({ TILE, TILE }, handler);
		sycl::nd_range<2> range({ SIDE, SIDE }, { TILE, TILE });
		handler.parallel_for<class product_kernel>(range, [=](sycl::nd_item<2> item) {
			size_t row = item.get_global_id(0), column = item.get_global_id(1);
			size_t y = item.get_local_id(0), x = item.get_local_id(1);
			float sum = 0;
			for (size_t first = 0; first < SIDE; first += TILE) {
				left[y][x] = a[row * SIDE + first + x];
				right[y][x] = b[(first + y) * SIDE + column];
				sycl::group_barrier(item.get_group());
				for (size_t k = 0; k < TILE; k++)
					sum += left[y][k] * right[k][x];
				sycl::group_barrier(item.get_group());
			}
			out[row * SIDE + column] = sum;
		});
	};
	measure("tiled-product", queue, [&] { queue.submit(submit); });
	for (size_t i = 0; i < SIDE * SIDE; i += 997) {
		double sum = 0;
		for (size_t k = 0; k < SIDE; k++)
			sum += a[i / SIDE * SIDE + k] * b[k * SIDE + i % SIDE];
		expect(out[i], sum);
	}
}

void stencil(sycl::queue &queue, const float *a, float *out)
{
	constexpr size_t SIDE = 1024;
	sycl::buffer<float, 2> from(a, { SIDE, SIDE }), to(out, { SIDE, SIDE });
	auto submit = [&](sycl::handler &handler) {
		sycl::accessor in(from, handler, sycl::read_only);
		sycl::accessor result(to, handler, sycl::write_only);
		handler.parallel_for<class stencil_kernel>(from.get_range(), [=](sycl::id<2> at) {
			size_t y = at[0], x = at[1];
			if (y > 0 && y < SIDE - 1 && x > 0 && x < SIDE - 1)
				result[at] = (in[y - 1][x] + in[y][x - 1] + in[y][x + 1] + in[y + 1][x]) / 4;
		});
	};
	measure("stencil", queue, [&] { queue.submit(submit); });
	sycl::host_accessor result(to, sycl::read_only);
	for (size_t y = 1, i = SIDE + 1; y < SIDE - 1; y++, i += SIDE + 1)
		expect(result[y][y], (a[i - SIDE] + a[i - 1] + a[i + 1] + a[i + SIDE]) / 4);
}

constexpr int BODIES = 4096;

sycl::float3 pull_on(int body, const float *places, const float *masses)
{
	sycl::float3 pull(0);
	for (int other = 0; other < BODIES; other++) {
		float x = places[3 * other] - places[3 * body],
		      y = places[3 * other + 1] - places[3 * body + 1],
		      z = places[3 * other + 2] - places[3 * body + 2];
		float inverse = sycl::rsqrt(x * x + y * y + z * z + 0.01f);
		pull += sycl::float3(x, y, z) * (masses[other] * inverse * inverse * inverse);
	}
	return pull;
}

void gravity(sycl::queue &queue, const float *a, const float *b, float *out)
{
	measure("gravity", queue, [&] {
		queue.parallel_for<class gravity_kernel>(
			BODIES, [=](sycl::id<1> i) { out[i] = sycl::length(pull_on(i, a, b)); });
	});
	for (int i = 0; i < BODIES; i += 97)
		expect(out[i], sycl::length(pull_on(i, a, b)));
}

void dot_product(sycl::queue &queue, const float *a, const float *b, float *out)
{
	measure("dot-product", queue, [&] {
		*out = 0;
		queue.parallel_for<class dot_kernel>(
			sycl::nd_range<1>(ELEMENTS, 256), sycl::reduction(out, sycl::plus<>()),
			[=](sycl::nd_item<1> item, auto &sum) {
				sum += a[item.get_global_id(0)] * b[item.get_global_id(0)];
			});
	});
	double sum = 0;
	for (size_t i = 0; i < ELEMENTS; i++)
		sum += a[i] * b[i];
	expect(*out, sum);
}
} // namespace

int main()
{
	sycl::queue queue(sycl::cpu_selector_v, sycl::property::queue::in_order());
	float *a = sycl::malloc_shared<float>(ELEMENTS, queue),
	      *b = sycl::malloc_shared<float>(ELEMENTS, queue),
	      *out = sycl::malloc_shared<float>(ELEMENTS, queue);
	for (size_t i = 0; i < ELEMENTS; i++) {
		a[i] = float(i * 7919 % 1009) / 1009;
		b[i] = float(i * 104729 % 2003) / 2003;
	}
	triad(queue, a, b, out);
	tiled_product(queue, a, b, out);
	stencil(queue, a, out);
	gravity(queue, a, b, out);
	dot_product(queue, a, b, out);
	for (float *memory : { a, b, out })
		sycl::free(memory, queue);
}
