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
		{ "simd_size: 8", "arg_type: implicit_arg_buffer", "implicit_arg_buffer" },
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

TEST(addresses_never_overlap_and_all_come_back)
{
	enum { SLOTS = 64 };
	static struct address_space space;
	uint64_t addresses[SLOTS] = { 0 }, sizes[SLOTS];
	struct rng rng = { 1 };

	for (int step = 0; step < 2000; step++) {
		size_t slot = rng_below(&rng, SLOTS);

		if (addresses[slot])
			address_space_give_back(&space, addresses[slot], sizes[slot]);
		sizes[slot] = (1 + rng_below(&rng, 1U << rng_below(&rng, 18))) * GPU_PAGE_BYTES;
		uint64_t start = addresses[slot] = address_space_take(&space, sizes[slot]),
			 end = start + sizes[slot];
		assert_true(end < UINT64_C(1) << 32);
		for (size_t other = 0; start && other < SLOTS; other++)
			assert_true(other == slot || !addresses[other] || end < addresses[other] ||
			            addresses[other] + sizes[other] < start);
	}
	for (size_t slot = 0; slot < SLOTS; slot++)
		if (addresses[slot])
			address_space_give_back(&space, addresses[slot], sizes[slot]);
	assert_int_equal(address_space_take(&space, UINT64_C(4) << 30), 0);
	assert_int_not_equal(address_space_take(&space, UINT64_C(4094) << 20), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(descriptions_that_would_mislead_a_launch_are_refused),
		cmocka_unit_test(every_truncated_zebin_is_refused),
		cmocka_unit_test(addresses_never_overlap_and_all_come_back),
	};

	return libraries_load() ? EXIT_FAILURE : run_cl_tests(tests, argc, argv);
}
