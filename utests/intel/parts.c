/* Parts of the driver that need no GPU. */
#include "intel/address_space.h"
#include "intel/libraries.h"
#include "intel/zebin.h"
#include "support/support.h"
#include "util/file.h"

static bool read_description(struct zebin *zebin, const char *environment, const char *payload)
{
	char text[512];

	snprintf(text, sizeof text,
	         "{ version: '1.20', kernels: [ { name: k, execution_env: { %s },"
	         "                                payload_arguments: [ { %s } ] } ],"
	         "  kernels_misc_info: [ { name: k, args_info: [ { name: n, access_qualifier: NONE,"
	         "                         address_qualifier: __private, type_name: 'int;4' } ] } ] }",
	         environment, payload);
	*zebin = (struct zebin){ 0 };
	bool valid = ze_info_read(zebin, span_of_text(text));
	zebin_finish(zebin);
	return valid;
}

TEST(descriptions_that_would_mislead_a_launch_are_refused)
{
	static const char *const cases[][3] = {
		{ "simd_size: 4", "arg_type: local_size", "SIMD width" },
		{ "simd_size: 8", "arg_type: sync_buffer", "sync_buffer" },
		{ "simd_size: 8", "arg_type: const_base, bti_value: 1", "needs a surface" },
		{ "simd_size: 8", "arg_type: image_width", "does not fit" },
		{ "simd_size: 8", "arg_type: arg_bypointer, addrmode: stateful, sampler_index: 0",
		  "do not fit" },
		{ "simd_size: 8", "arg_type: local_size, offset: 4000, size: 12", "does not fit" },
		{ "simd_size: 8", "arg_type: arg_byvalue, arg_index: 1", "does not fit" },
		{ "simd_size: 8", "arg_type: arg_byvalue, source_offset: 4", "does not fit" },
		{ "simd_size: 8", "arg_type: arg_bypointer, addrmode: stateless", "does not fit" },
		{ "simd_size: [", "", "not YAML" },
	};
	struct zebin zebin;

	assert_true(read_description(&zebin, "simd_size: 8", "arg_type: arg_byvalue, size: 4"));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_false(read_description(&zebin, cases[i][0], cases[i][1]));
		assert_non_null(strstr(zebin.complaint, cases[i][2]));
	}
}

TEST(a_kernel_that_calls_gets_what_functions_need)
{
	char text[512];

	for (int calls = 0; calls < 2; calls++) {
		struct zebin zebin = { 0 };

		snprintf(text, sizeof text,
		         "{ version: '1.52', kernels_misc_info: [ { name: k } ],"
		         "  kernels: [ { name: k, execution_env: { simd_size: 32, has_stack_calls: %s } } ],"
		         "  functions: [ { execution_env: { barrier_count: 1, require_disable_eufusion: true "
		         "} } ] }",
		         calls ? "true" : "false");
		assert_true(ze_info_read(&zebin, span_of_text(text)));
		assert_int_equal(zebin.kernels[0].has_barrier, calls);
		assert_int_equal(zebin.kernels[0].splits_fused_eus, calls);
		zebin_finish(&zebin);
	}
}

TEST(every_truncated_zebin_is_refused)
{
	struct zebin zebin;
	struct blob file;

	assert_true(file_read_path(TEST_SOURCE_DIR "/../fuzz/zebin/printf-tgl", &file));
	for (size_t size = 0; size <= file.size; size++) {
		assert_int_equal(zebin_read(&zebin, (struct span){ file.data, size }), size == file.size);
		zebin_finish(&zebin);
	}
	free(file.data);
}

static void check_addresses(uint64_t range, enum zone zone, uint64_t largest)
{
	enum { SLOTS = 64 };
	static struct address_space spaces[2][ZONES];
	struct address_space *space = &spaces[range_covers_the_host(range)][zone];
	uint64_t addresses[SLOTS] = { 0 }, sizes[SLOTS];
	struct rng rng = { 1 };

	address_space_init(space, range);
	for (int step = 0; step < 2000; step++) {
		size_t slot = rng_below(&rng, SLOTS);

		if (addresses[slot])
			address_space_give_back(space, addresses[slot], sizes[slot]);
		sizes[slot] = (1 + rng_below(&rng, 1U << rng_below(&rng, 19))) * GPU_PAGE_BYTES;
		uint64_t start = addresses[slot] = address_space_take(space, zone, sizes[slot]),
			 end = start + sizes[slot];
		if (!start)
			continue;
		assert_true(end < range);
		assert_false(address_space_leaves_free(space, start, sizes[slot]));
		assert_int_equal((end - space->origin) >> 32 == 0, zone == ZONE_CODE);
		for (size_t other = 0; other < SLOTS; other++)
			assert_true(other == slot || !addresses[other] || end < addresses[other] ||
			            addresses[other] + sizes[other] < start);
	}
	for (size_t slot = 0; slot < SLOTS; slot++)
		if (addresses[slot])
			address_space_give_back(space, addresses[slot], sizes[slot]);
	assert_int_equal(address_space_take(space, zone, largest), 0);
	assert_int_not_equal(address_space_take(space, zone, largest - GPU_PAGE_BYTES), 0);
}

TEST(addresses_never_overlap_and_all_come_back)
{
	check_addresses(LEAST_ADDRESS_RANGE, ZONE_CODE, UINT64_C(2) << 30);
	check_addresses(LEAST_ADDRESS_RANGE, ZONE_DATA, UINT64_C(16) << 30);
	check_addresses(UINT64_C(1) << 47, ZONE_CODE, UINT64_C(2) << 30);
	check_addresses(UINT64_C(1) << 47, ZONE_DATA, UINT64_C(1) << 40);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(descriptions_that_would_mislead_a_launch_are_refused),
		cmocka_unit_test(a_kernel_that_calls_gets_what_functions_need),
		cmocka_unit_test(every_truncated_zebin_is_refused),
		cmocka_unit_test(addresses_never_overlap_and_all_come_back),
	};

	return libraries_load() ? EXIT_FAILURE : run_cl_tests(tests, argc, argv);
}
