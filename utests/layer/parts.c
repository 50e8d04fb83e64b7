/* The layer's clock and its table of handles, on made-up input. */
#include "layer/handle_map.h"
#include "layer/profile/stamps.h"
#include "support/support.h"

#include <stdlib.h>

#define MS INT64_C(1000000)

struct world {
	struct rng rng;
	uint64_t now_ns, epoch_ns;
	double rate;
};

static uint64_t device_time(const struct world *world, uint64_t host_ns)
{
	return world->epoch_ns + (uint64_t)((double)host_ns * world->rate);
}

/* A command of 20 ms that starts 30 ms after a call of up to 6 us. Gives the error of its start and of its
 * length. */
static void place_one(struct world *world, struct clock_fit *fit, int64_t *start_error, int64_t *length_error)
{
	uint64_t called = world->now_ns += rng_below(&world->rng, 4 * MS);
	uint64_t queued = called + rng_below(&world->rng, 3000), start = queued + 30 * MS,
		 end = start + 20 * MS;
	const struct host_bounds bounds = { called, queued + rng_below(&world->rng, 3000), end + 5 * MS };
	const struct device_stamps stamps = { device_time(world, queued), device_time(world, queued + 10),
		                              device_time(world, start), device_time(world, end) };
	assert_null(stamps_fault(&stamps, &bounds, 1));
	struct device_stamps placed = stamps_place(fit, &stamps, &bounds, 1);
	assert_true(called <= placed.queued && placed.queued <= placed.submit &&
	            placed.submit <= placed.start && placed.start <= placed.end &&
	            placed.end <= bounds.seen_finished_ns);
	*start_error = llabs((int64_t)(placed.start - start));
	*length_error = llabs((int64_t)(placed.end - placed.start) - 20 * MS);
}

TEST(drift_and_jumps_are_corrected_to_microseconds)
{
	static const double rates[] = { 1, 1.00005, 0.9995, 1.05, 0.92 };
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		struct world world = { .rng = { i + 1 },
			               .now_ns = 1000 * MS,
			               .epoch_ns = (uint64_t)1 << 12 * i,
			               .rate = rates[i] };
		struct clock_fit fit = { 0 };
		for (int command = 0; command < 20000; command++) {
			int64_t start_error, length_error;
			if (command % 7000 == 6999)
				world.epoch_ns += command < 10000 ? 3600000 * MS : -1000 * MS;
			place_one(&world, &fit, &start_error, &length_error);
			if (command > 200)
				assert_true(start_error < 10000 && length_error < 3000);
			if (rates[i] == 1)
				assert_int_equal(length_error, 0);
		}
	}
}

TEST(any_stamps_that_are_believed_end_up_within_the_commands_life)
{
	struct rng rng = { 1 };
	struct clock_fit fit = { 0 };
	unsigned believed = 0;
	for (uint64_t now_ns = MS; now_ns < 100000 * MS; now_ns += MS) {
		const struct host_bounds bounds = { now_ns, now_ns + 1000, now_ns + MS };
		uint64_t base = rng_next(&rng) >> rng_below(&rng, 64);
		const struct device_stamps stamps = { base + rng_below(&rng, MS), rng_next(&rng),
			                              base + rng_below(&rng, MS),
			                              base + rng_below(&rng, 2 * MS) };
		if (stamps_fault(&stamps, &bounds, 1))
			continue;
		believed++;
		struct device_stamps placed = stamps_place(&fit, &stamps, &bounds, 1);
		assert_true(now_ns <= placed.queued && placed.queued <= placed.submit &&
		            placed.submit <= placed.start && placed.start <= placed.end &&
		            placed.end <= bounds.seen_finished_ns);
	}
	assert_in_range(believed, 10000, 90000);
}

TEST(the_table_of_handles_agrees_with_an_array)
{
	enum { HANDLES = 300 };
	static char objects[HANDLES];
	static struct handle_map map;
	void *model[HANDLES] = { NULL };
	struct rng rng = { 2 };
	for (int step = 0; step < 20000; step++) {
		size_t changed = rng_below(&rng, HANDLES), asked = rng_below(&rng, HANDLES);
		model[changed] = rng_below(&rng, 2) ? &objects[asked] : NULL;
		assert_true(handle_map_set(&map, &objects[changed], model[changed]));
		assert_ptr_equal(handle_map_get(&map, &objects[asked]), model[asked]);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(drift_and_jumps_are_corrected_to_microseconds),
		cmocka_unit_test(any_stamps_that_are_believed_end_up_within_the_commands_life),
		cmocka_unit_test(the_table_of_handles_agrees_with_an_array),
	};
	return run_cl_tests(tests, argc, argv);
}
