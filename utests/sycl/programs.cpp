// Small SYCL programs with checked results, one for each feature. Arguments choose some of them by name.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <sycl/sycl.hpp>
#include <vector>

namespace
{
constexpr int COUNT = 4096, GROUP = 128;

template <typename Expected, typename Values> bool all_are(const Values &values, Expected expected)
{
	for (int i = 0; i < COUNT; i++)
		if (values[i] != expected(i)) {
			std::printf("element %d is %g, not %g\n", i, double(values[i]), double(expected(i)));
			return false;
		}
	return true;
}

template <typename T> auto shared_array(sycl::queue &queue, size_t count = COUNT)
{
	auto release = [queue](T *memory) { sycl::free(memory, queue); };
	return std::unique_ptr<T[], decltype(release)>(sycl::malloc_shared<T>(count, queue), release);
}

bool buffers(sycl::queue &queue)
{
	std::vector<float> values(COUNT);
	std::iota(values.begin(), values.end(), 0.0f);
	sycl::buffer<float, 2> in(values.data(), { 64, COUNT / 64 });
	sycl::buffer<float, 2> out(in.get_range());
	queue.submit([&](sycl::handler &handler) {
		sycl::accessor from(in, handler, sycl::read_only);
		sycl::accessor to(out, handler, sycl::write_only, sycl::no_init);
		handler.parallel_for<class transpose>(in.get_range(), [=](sycl::id<2> at) {
			to[at] = sycl::fma(from[at[1]][at[0]], 2.0f, 1.0f);
		});
	});
	sycl::host_accessor result(out);
	return all_are(result.get_pointer(), [](int i) { return (i % 64 * 64 + i / 64) * 2 + 1; });
}

template <sycl::usm::alloc kind> bool unified_memory(sycl::queue &queue)
{
	int *memory = sycl::malloc<int>(COUNT, queue, kind);
	std::vector<int> result(COUNT);
	queue.memset(memory, 0, COUNT * sizeof *memory).wait();
	queue.fill(memory + COUNT / 2, 7, COUNT / 2).wait();
	queue.prefetch(memory, COUNT * sizeof *memory).wait();
	queue.parallel_for(COUNT, [=](sycl::id<1> i) { memory[i] += 3 * int(i); }).wait();
	queue.copy(memory, result.data(), COUNT).wait();
	auto expected = [](int i) { return 3 * i + (i < COUNT / 2 ? 0 : 7); };
	bool right = sycl::get_pointer_type(memory + 5, queue.get_context()) == kind &&
	             all_are(result, expected) &&
	             (kind == sycl::usm::alloc::device || all_are(memory, expected));
	sycl::free(memory, queue);
	return right;
}

bool pointers_in_memory(sycl::queue &queue)
{
	auto values = shared_array<int>(queue);
	auto pointers = shared_array<int *>(queue);
	for (int i = 0; i < COUNT; i++)
		pointers[i] = &values[COUNT - 1 - i];
	queue.parallel_for(COUNT, [to = pointers.get()](sycl::id<1> i) { *to[i] = i; }).wait();
	return all_are(values, [](int i) { return COUNT - 1 - i; });
}

bool local_memory(sycl::queue &queue)
{
	auto result = shared_array<int>(queue);
	queue.submit([&](sycl::handler &handler) {
		sycl::local_accessor<int> tile(GROUP, handler);
		handler.parallel_for(
			sycl::nd_range<1>(COUNT, GROUP), [=, out = result.get()](sycl::nd_item<1> item) {
				tile[item.get_local_id(0)] = item.get_global_id(0);
				sycl::group_barrier(item.get_group());
				out[item.get_global_id(0)] = tile[GROUP - 1 - item.get_local_id(0)];
			});
	});
	queue.wait();
	return all_are(result, [](int i) { return i ^ (GROUP - 1); });
}

template <int SIZE> struct shuffle_kernel {
	int *out;

	[[sycl::reqd_sub_group_size(SIZE)]] void operator()(sycl::nd_item<1> item) const
	{
		sycl::sub_group group = item.get_sub_group();
		int own = item.get_global_id(0), lane = group.get_local_linear_id();
		int right = sycl::shift_group_left(group, own, 1),
		    left = sycl::shift_group_right(group, own, 2);
		sycl::float2 pair = sycl::permute_group_by_xor(group, sycl::float2(own, 1), 3);
		out[own] = sycl::select_from_group(group, own, SIZE - 1 - lane) + int(pair[0] + pair[1]) +
		           (lane < SIZE - 1 ? right : 0) + (lane >= 2 ? left : 0) +
		           sycl::group_broadcast(group, own, 5) + group.get_max_local_range()[0];
	}
};

template <int SIZE> bool shuffles(sycl::queue &queue)
{
	auto result = shared_array<int>(queue);
	queue.parallel_for(sycl::nd_range<1>(COUNT, GROUP), shuffle_kernel<SIZE>{ result.get() }).wait();
	return all_are(result, [](int i) {
		int lane = i % SIZE;
		return (i ^ (SIZE - 1)) + (i ^ 3) + 1 + (lane < SIZE - 1 ? i + 1 : 0) +
		       (lane >= 2 ? i - 2 : 0) + (i - lane + 5) + SIZE;
	});
}

bool group_algorithms(sycl::queue &queue)
{
	auto result = shared_array<int>(queue);
	queue.parallel_for(sycl::nd_range<1>(COUNT, GROUP), [out = result.get()](sycl::nd_item<1> item) {
		sycl::group<1> group = item.get_group();
		sycl::sub_group part = item.get_sub_group();
		int own = item.get_local_id(0), lane = part.get_local_linear_id();
		int size = part.get_local_linear_range();
		const bool facts[] = {
			sycl::reduce_over_group(group, own, sycl::plus<>()) == GROUP * (GROUP - 1) / 2,
			sycl::reduce_over_group(group, float(own), sycl::maximum<>()) == GROUP - 1,
			sycl::inclusive_scan_over_group(group, own, sycl::plus<>()) == own * (own + 1) / 2,
			sycl::exclusive_scan_over_group(group, 2, sycl::plus<>()) == 2 * own,
			sycl::group_broadcast(group, own, 9) == 9,
			sycl::any_of_group(group, own == 77) && !sycl::all_of_group(group, own != 77),
			sycl::reduce_over_group(part, own, sycl::minimum<>()) == own - lane,
			sycl::reduce_over_group(part, lane, sycl::bit_or<>()) == size - 1,
			sycl::inclusive_scan_over_group(part, lane < 3 ? 2 : 1, sycl::multiplies<>()) ==
				2 << sycl::min(lane, 2),
			sycl::any_of_group(part, lane == 1) && sycl::none_of_group(part, lane == size),
			sycl::ext::oneapi::group_ballot(part, lane & 1).count() == unsigned(size / 2),
		};
		int wrong = 0;
		for (bool fact : facts)
			wrong = wrong << 1 | !fact;
		out[item.get_global_id(0)] = wrong;
	});
	queue.wait();
	return all_are(result, [](int) { return 0; });
}

bool reductions(sycl::queue &queue)
{
	auto sum = shared_array<float>(queue, 1);
	auto largest = shared_array<int>(queue, 2);
	sum[0] = largest[0] = largest[1] = 0;
	queue.parallel_for(sycl::range<1>(COUNT), sycl::reduction(sum.get(), sycl::plus<>()),
	                   [](sycl::id<1> i, auto &total) { total += float(i % 16); });
	queue.parallel_for(sycl::nd_range<1>(COUNT, GROUP), sycl::reduction(&largest[0], sycl::maximum<>()),
	                   sycl::reduction(&largest[1], sycl::plus<>()),
	                   [](sycl::nd_item<1> item, auto &most, auto &count) {
				   most.combine(item.get_global_id(0) * 37 % 1001);
				   count += 1;
			   });
	queue.wait();
	return sum[0] == COUNT * 7.5f && largest[0] == 1000 && largest[1] == COUNT;
}

template <typename T> bool float_atomics(sycl::queue &queue)
{
	using atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;
	auto result = shared_array<T>(queue, 3);
	std::fill_n(result.get(), 3, 0);
	queue.parallel_for(COUNT, [out = result.get()](sycl::id<1> i) {
		atomic(out[0]) += T(0.5);
		atomic(out[1]).fetch_min(T(10) - T(i));
		atomic(out[2]).fetch_max(T(i));
	});
	queue.wait();
	return result[0] == COUNT / 2 && result[1] == 11 - COUNT && result[2] == COUNT - 1;
}

bool event_profiling(sycl::queue &plain)
{
	using namespace sycl::info::event_profiling;
	sycl::queue queue(plain.get_context(), plain.get_device(), sycl::property::queue::enable_profiling());
	auto values = shared_array<float>(queue);
	sycl::event filled = queue.fill(values.get(), 9.0f, COUNT);
	sycl::event ran = queue.parallel_for(
		COUNT, filled, [at = values.get()](sycl::id<1> i) { at[i] = sycl::sqrt(at[i]); });
	ran.wait();
	const uint64_t times[] = { filled.get_profiling_info<command_submit>(),
		                   filled.get_profiling_info<command_start>(),
		                   filled.get_profiling_info<command_end>(),
		                   ran.get_profiling_info<command_start>(),
		                   ran.get_profiling_info<command_end>() };
	return std::is_sorted(std::begin(times), std::end(times)) && times[3] < times[4] &&
	       all_are(values, [](int) { return 3; });
}

constexpr sycl::specialization_id<int> factor(1);

bool specialisation_constants(sycl::queue &queue)
{
	auto result = shared_array<int>(queue);
	queue.submit([&](sycl::handler &handler) {
		handler.set_specialization_constant<factor>(6);
		handler.parallel_for(COUNT,
		                     [out = result.get()](sycl::item<1> i, sycl::kernel_handler kernel) {
					     out[i] = i * kernel.get_specialization_constant<factor>();
				     });
	});
	queue.wait();
	return all_are(result, [](int i) { return 6 * i; });
}

const struct {
	const char *name;
	bool (*run)(sycl::queue &);
} programs[] = {
	{ "buffers", buffers },
	{ "device-memory", unified_memory<sycl::usm::alloc::device> },
	{ "host-memory", unified_memory<sycl::usm::alloc::host> },
	{ "shared-memory", unified_memory<sycl::usm::alloc::shared> },
	{ "pointers-in-memory", pointers_in_memory },
	{ "local-memory", local_memory },
	{ "shuffles-8", shuffles<8> },
	{ "shuffles-16", shuffles<16> },
	{ "shuffles-32", shuffles<32> },
	{ "group-algorithms", group_algorithms },
	{ "reductions", reductions },
	{ "float-atomics", float_atomics<float> },
	{ "double-atomics", float_atomics<double> },
	{ "event-profiling", event_profiling },
	{ "specialisation-constants", specialisation_constants },
};
} // namespace

int main(int argc, char **argv)
{
	sycl::queue queue(sycl::cpu_selector_v);
	std::puts(queue.get_device().get_platform().get_info<sycl::info::platform::name>().c_str());
	int failures = 0;
	for (const auto &program : programs) {
		if (argc > 1 && std::find(argv + 1, argv + argc, std::string(program.name)) == argv + argc)
			continue;
		bool right = false;
		try {
			right = program.run(queue);
		} catch (const sycl::exception &error) {
			std::puts(error.what());
		}
		std::printf("%s %s\n", right ? "ok    " : "FAILED", program.name);
		failures += !right;
	}
	return failures != 0;
}
