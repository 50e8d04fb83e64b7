#include "fixtures.h"

#include <stdlib.h>
#include <string.h>

static unsigned char *random_bytes(struct rng *rng, size_t size)
{
	unsigned char *bytes = malloc(size);
	assert_non_null(bytes);
	uint64_t seed = rng_next(rng);
	for (size_t i = 0; i < size; i++)
		bytes[i] = (seed + i) * 0x9e3779b97f4a7c15 >> 56;
	return bytes;
}

static void assert_buffer_holds(cl_mem buffer, const void *expected, size_t size)
{
	void *mapped =
		clEnqueueMapBuffer(test_queue(), buffer, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL, NULL);
	assert_non_null(mapped);
	assert_true(!memcmp(mapped, expected, size));
	assert_cl(clEnqueueUnmapMemObject(test_queue(), buffer, mapped, 0, NULL, NULL));
}

/* On the CPU, the large size is spread over the workers and written with streaming stores. */
static size_t large_size(void)
{
	if (!test_device_is_cpu())
		return 20000;
	return min_u64(query(cl_ulong, clGetDeviceInfo, test_device(), CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
	               256 << 20) /
	               2 +
	       20000;
}

TEST(copies_touch_exactly_their_range)
{
	struct rng rng = { 1 };
	size_t size = large_size();
	unsigned char *source = random_bytes(&rng, size), *model = random_bytes(&rng, size);
	cl_mem from = make_buffer(size, source), to = make_buffer(size, model);
	const size_t lengths[] = { 0, 1, 63, 64, 65, 4097, size / 40, size - 300 };
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		size_t from_offset = rng_below(&rng, 300), to_offset = rng_below(&rng, 300);
		assert_cl(clEnqueueCopyBuffer(test_queue(), from, to, from_offset, to_offset, lengths[i], 0,
		                              NULL, NULL));
		memcpy(model + to_offset, source + from_offset, lengths[i]);
		assert_buffer_holds(to, model, size);
	}
	assert_cl(clReleaseMemObject(from) || clReleaseMemObject(to));
	free(source);
	free(model);
}

/* The distance within a page decides how the bytes are copied. */
TEST(reads_work_at_any_distance_from_the_buffer)
{
	enum { SIZE = 10000, PAGE = 4096 };
	struct rng rng = { 5 };
	unsigned char *host = random_bytes(&rng, 8 * PAGE);
	cl_mem buffer = clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, SIZE, host, NULL);
	for (int distance = -16; distance <= 80; distance += 16) {
		unsigned char *to = memset(host + 4 * PAGE + distance, 0, SIZE + 1);
		read_buffer(buffer, SIZE, to);
		assert_true(!memcmp(to, host, SIZE) && !to[SIZE]);
	}
	assert_cl(clReleaseMemObject(buffer));
	free(host);
}

TEST(fills_repeat_each_size_of_pattern)
{
	struct rng rng = { 2 };
	size_t size = large_size();
	unsigned char *model = random_bytes(&rng, size);
	/* The application's memory need not be aligned to anything. */
	unsigned char *host = malloc(size + 1);
	cl_mem buffer = clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, size,
	                               memcpy(host + 1, model, size), NULL);
	for (size_t unit = 1; unit <= 128; unit *= 2) {
		unsigned char *pattern = random_bytes(&rng, unit);
		size_t offset = unit * rng_below(&rng, 8);
		size_t length =
			(unit == 4 || unit == 128 ? size - 2048 : 1 + rng_below(&rng, 9000)) / unit * unit;
		assert_cl(clEnqueueFillBuffer(test_queue(), buffer, pattern, unit, offset, length, 0, NULL,
		                              NULL));
		for (size_t done = 0; done < length; done += unit)
			memcpy(model + offset + done, pattern, unit);
		free(pattern);
		assert_buffer_holds(buffer, model, size);
	}
	assert_cl(clFinish(test_queue()) || clReleaseMemObject(buffer));
	free(host);
	free(model);
}

struct box {
	size_t origin[3], row_pitch, slice_pitch;
};

static size_t box_offset(const struct box *box, const size_t region[3], size_t index)
{
	return box->origin[0] + index % region[0] +
	       (box->origin[1] + index / region[0] % region[1]) * box->row_pitch +
	       (box->origin[2] + index / region[0] / region[1]) * box->slice_pitch;
}

static struct box random_box(struct rng *rng, const size_t region[3])
{
	struct box box = { .origin = { rng_below(rng, 9), rng_below(rng, 3), rng_below(rng, 2) } };
	box.row_pitch = region[0] + rng_below(rng, 2) * rng_below(rng, 9);
	box.slice_pitch = box.row_pitch * (region[1] + rng_below(rng, 2));
	return box;
}

TEST(rectangles_match_a_byte_by_byte_model)
{
	struct rng rng = { 3 };
	const size_t side = test_device_is_cpu() ? 110 : 9, size = (side + 20) * (side + 20) * (side + 20);
	unsigned char *source = random_bytes(&rng, size), *model = random_bytes(&rng, size);
	unsigned char *host = memcpy(malloc(size), model, size);
	cl_mem from = make_buffer(size, source), copied = make_buffer(size, model),
	       written = make_buffer(size, model);
	for (int round = 0; round < 24; round++) {
		size_t region[] = { 1 + rng_below(&rng, side), 1 + rng_below(&rng, side),
			            1 + rng_below(&rng, side) };
		struct box a = random_box(&rng, region), b = random_box(&rng, region);
		for (size_t i = 0; i < region[0] * region[1] * region[2]; i++)
			model[box_offset(&b, region, i)] = source[box_offset(&a, region, i)];
		assert_cl(clEnqueueCopyBufferRect(test_queue(), from, copied, a.origin, b.origin, region,
		                                  a.row_pitch, a.slice_pitch, b.row_pitch, b.slice_pitch, 0,
		                                  NULL, NULL));
		assert_cl(clEnqueueWriteBufferRect(test_queue(), written, CL_FALSE, b.origin, a.origin,
		                                   region, b.row_pitch, b.slice_pitch, a.row_pitch,
		                                   a.slice_pitch, source, 0, NULL, NULL));
		assert_cl(clEnqueueReadBufferRect(test_queue(), from, CL_TRUE, a.origin, b.origin, region,
		                                  a.row_pitch, a.slice_pitch, b.row_pitch, b.slice_pitch,
		                                  host, 0, NULL, NULL));
		assert_true(!memcmp(host, model, size));
		assert_buffer_holds(copied, model, size);
		assert_buffer_holds(written, model, size);
	}
	assert_cl(clReleaseMemObject(from) || clReleaseMemObject(copied) || clReleaseMemObject(written));
	free(source);
	free(model);
	free(host);
}

TEST(overlap_is_refused_exactly_when_bytes_are_shared)
{
	enum { SIZE = 1024 };
	struct rng rng = { 4 };
	cl_mem buffer = make_buffer(SIZE, NULL);
	for (int round = 0; round < 200; round++) {
		size_t region[] = { 1 + rng_below(&rng, 4), 1 + rng_below(&rng, 3), 1 + rng_below(&rng, 3) };
		struct box a = random_box(&rng, region), b = random_box(&rng, region);
		b.row_pitch = a.row_pitch;
		b.slice_pitch = a.slice_pitch;
		bool is_read[SIZE] = { 0 }, overlaps = false;
		for (size_t i = 0; i < region[0] * region[1] * region[2]; i++)
			is_read[box_offset(&a, region, i)] = true;
		for (size_t i = 0; i < region[0] * region[1] * region[2]; i++)
			overlaps |= is_read[box_offset(&b, region, i)];
		assert_cl_status(clEnqueueCopyBufferRect(test_queue(), buffer, buffer, a.origin, b.origin,
		                                         region, a.row_pitch, a.slice_pitch, b.row_pitch,
		                                         b.slice_pitch, 0, NULL, NULL),
		                 overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
	}
	assert_cl(clReleaseMemObject(buffer));
}

static cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size, cl_int *error)
{
	return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION,
	                         &(cl_buffer_region){ origin, size }, error);
}

TEST(sizes_and_offsets_that_overflow_are_refused)
{
	cl_command_queue queue = test_queue();
	cl_mem buffer = make_buffer(256, NULL);
	char host[256] = { 0 };
	const size_t zero[3] = { 0 }, half = SIZE_MAX / 2 + 1;
	assert_refused(clCreateBuffer(test_context(), 0, SIZE_MAX, NULL, &error), CL_INVALID_BUFFER_SIZE);
	assert_refused(sub_buffer(buffer, 0, 128, SIZE_MAX - 100, &error), CL_INVALID_VALUE);
	assert_refused(clEnqueueMapBuffer(queue, buffer, CL_TRUE, 0, SIZE_MAX, 2, 0, NULL, NULL, &error),
	               CL_INVALID_VALUE);
	assert_cl_status(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, host, 0, NULL, NULL),
	                 CL_INVALID_VALUE);
	assert_cl_status(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 1, 256, host, 0, NULL, NULL),
	                 CL_INVALID_VALUE);
	assert_cl_status(clEnqueueFillBuffer(queue, buffer, host, 4, half, half, 0, NULL, NULL),
	                 CL_INVALID_VALUE);
	const struct {
		size_t origin[3], region[3], row_pitch, slice_pitch;
	} rectangles[] = {
		{ { 0, half, 0 }, { 2, 1, 1 }, 2, 0 }, { { 0, 0, half }, { 2, 1, 1 }, 0, 2 },
		{ { 0 }, { 2, half + 1, 1 }, 0, 0 },   { { 0 }, { 2, 1, half + 1 }, 0, 0 },
		{ { 0 }, { 1, 3, 1 }, half, 0 },       { { SIZE_MAX }, { 2, 1, 1 }, 0, 0 },
	};
	for (size_t i = 0; i < ARRAY_SIZE(rectangles); i++)
		assert_cl_status(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, rectangles[i].origin, zero,
		                                         rectangles[i].region, rectangles[i].row_pitch,
		                                         rectangles[i].slice_pitch, 0, 0, host, 0, NULL,
		                                         NULL),
		                 CL_INVALID_VALUE);
	assert_buffer_holds(buffer, host, sizeof host);
	assert_cl(clReleaseMemObject(buffer));
}

TEST(sub_buffer_is_a_view_that_keeps_its_parent)
{
	cl_int host[96] = { 0 };
	cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR;
	cl_mem parent = clCreateBuffer(test_context(), flags, sizeof host, host, NULL);
	cl_mem view = sub_buffer(parent, 0, 128, 128, NULL);
	assert_int_equal(query(cl_mem_flags, clGetMemObjectInfo, view, CL_MEM_FLAGS), flags);
	assert_ptr_equal(query(void *, clGetMemObjectInfo, view, CL_MEM_HOST_PTR), host + 32);
	assert_refused(sub_buffer(parent, CL_MEM_READ_WRITE, 0, 4, &error), CL_INVALID_VALUE);
	assert_refused(sub_buffer(parent, 0, 4, 4, &error), CL_MISALIGNED_SUB_BUFFER_OFFSET);
	assert_refused(sub_buffer(view, 0, 0, 4, &error), CL_INVALID_MEM_OBJECT);
	assert_cl_status(clEnqueueCopyBuffer(test_queue(), parent, view, 130, 0, 4, 0, NULL, NULL),
	                 CL_MEM_COPY_OVERLAP);
	assert_cl(clReleaseMemObject(parent));
	RELEASE_EVENTS(enqueue_store(test_queue(), view, 7, NULL));
	assert_cl(clFinish(test_queue()));
	assert_int_equal(host[32], 7);
	assert_cl(clReleaseMemObject(view));
}

TEST(maps_are_zero_copy_and_counted)
{
	char host[64];
	cl_command_queue queue = test_queue();
	cl_mem buffer = clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
	for (int i = 0; i < 9; i++)
		assert_ptr_equal(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, i / 2, 8, 0, NULL,
		                                    NULL, NULL),
		                 host + i / 2);
	assert_int_equal(query(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 9);
	for (int i = 0; i < 9; i++)
		assert_cl(clEnqueueUnmapMemObject(queue, buffer, host + i / 2, 0, NULL, NULL));
	assert_cl_status(clEnqueueUnmapMemObject(queue, buffer, host, 0, NULL, NULL), CL_INVALID_VALUE);
	assert_cl(clFinish(queue) || clReleaseMemObject(buffer));
}

TEST(flags_are_checked_and_enforced)
{
	char host[4];
	cl_context context = test_context();
	assert_refused(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL, &error),
	               CL_INVALID_VALUE);
	assert_refused(clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, host, &error),
	               CL_INVALID_VALUE);
	assert_refused(clCreateBuffer(context, 0, 4, host, &error), CL_INVALID_HOST_PTR);
	assert_refused(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, NULL, &error), CL_INVALID_HOST_PTR);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_HOST_READ_ONLY, 4, NULL, NULL);
	assert_cl_status(clEnqueueWriteBuffer(test_queue(), buffer, CL_TRUE, 0, 4, host, 0, NULL, NULL),
	                 CL_INVALID_OPERATION);
	assert_refused(
		clEnqueueMapBuffer(test_queue(), buffer, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, NULL, NULL, &error),
		CL_INVALID_OPERATION);
	assert_int_equal(query(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 0);
	assert_cl(clReleaseMemObject(buffer));
}

static char destructor_order[3];

static void CL_CALLBACK note_destructor(cl_mem buffer, void *letter)
{
	(void)buffer;
	destructor_order[strlen(destructor_order)] = *(char *)letter;
}

TEST(destructors_run_newest_first_once_the_work_is_done)
{
	cl_mem buffer = make_buffer(4, NULL);
	cl_event user_event = make_user_event(), store = enqueue_store(test_queue(), buffer, 1, user_event);
	assert_cl(clSetMemObjectDestructorCallback(buffer, note_destructor, "a"));
	assert_cl(clSetMemObjectDestructorCallback(buffer, note_destructor, "b"));
	assert_cl(clReleaseMemObject(buffer));
	assert_string_equal(destructor_order, "");
	assert_cl(clSetUserEventStatus(user_event, CL_COMPLETE) || clFinish(test_queue()));
	assert_string_equal(destructor_order, "ba");
	RELEASE_EVENTS(user_event, store);
}

static void CL_CALLBACK note_end(cl_mem buffer, void *ended)
{
	(void)buffer;
	atomic_store((atomic_int *)ended, true);
}

enum idle_command { MAP, UNMAP, MIGRATE, EMPTY_READ, EMPTY_WRITE, EMPTY_FILL, EMPTY_LAUNCH, IDLE_COMMANDS };

static cl_int enqueue_idle_command(enum idle_command which, cl_mem buffer, cl_mem other, cl_event after)
{
	static char host[4];
	cl_command_queue queue = test_queue();
	cl_int error = CL_SUCCESS;
	switch (which) {
	case MAP:
		clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, 4, 1, &after, NULL, &error);
		break;
	case UNMAP: {
		void *mapped =
			clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, NULL);
		return clEnqueueUnmapMemObject(queue, buffer, mapped, 1, &after, NULL);
	}
	case MIGRATE:
		return clEnqueueMigrateMemObjects(queue, 2, (cl_mem[]){ other, buffer }, 0, 1, &after, NULL);
	case EMPTY_READ: return clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 0, host, 1, &after, NULL);
	case EMPTY_WRITE: return clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 0, host, 1, &after, NULL);
	case EMPTY_FILL: return clEnqueueFillBuffer(queue, buffer, host, 1, 0, 0, 1, &after, NULL);
	default: {
		cl_kernel kernel = build_kernel("kernel void k(global int *p) {}", "k", NULL);
		set_arg(kernel, 0, buffer);
		error = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ 0 }, NULL, 1, &after, NULL);
		assert_cl(clReleaseKernel(kernel));
	}
	}
	return error;
}

TEST(commands_that_move_no_data_hold_their_buffers_too)
{
	static atomic_int ended;
	cl_mem other = make_buffer(4, NULL);
	for (enum idle_command which = 0; which < IDLE_COMMANDS; which++) {
		cl_mem buffer = make_buffer(4, NULL);
		cl_event start = make_user_event();
		ended = false;
		assert_cl(clSetMemObjectDestructorCallback(buffer, note_end, &ended));
		assert_cl(enqueue_idle_command(which, buffer, other, start));
		assert_cl(clReleaseMemObject(buffer));
		bool ended_early = ended;
		assert_cl(clSetUserEventStatus(start, CL_COMPLETE) || clFinish(test_queue()));
		assert_false(ended_early);
		assert_true(ended);
		RELEASE_EVENTS(start);
	}
	assert_cl(clReleaseMemObject(other));
}

/* Fails unless the memory is zero, and leaves it dirty for whatever gets it next. */
static void assert_zero_and_spoil(unsigned char *bytes, size_t size)
{
	assert_non_null(bytes);
	assert_true(!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
	memset(bytes, 0xa5, size);
}

static void assert_mem_is_zero_and_release(cl_mem mem, void *mapped, size_t size)
{
	assert_zero_and_spoil(mapped, size);
	assert_cl(clEnqueueUnmapMemObject(test_queue(), mem, mapped, 0, NULL, NULL));
	assert_cl(clFinish(test_queue()) || clReleaseMemObject(mem));
}

TEST(new_memory_reads_as_zeros_even_if_it_is_reused)
{
	const cl_map_flags both = CL_MAP_READ | CL_MAP_WRITE;
	const size_t sides[] = { 7, 100, 1000, 1500 };
	for (size_t round = 0; round < 4 * ARRAY_SIZE(sides); round++) {
		size_t side = sides[round / 4], size = side * side, pitch;
		cl_mem mem = clCreateBuffer(test_context(), round % 2 ? CL_MEM_ALLOC_HOST_PTR : 0, size, NULL,
		                            NULL);
		void *mapped =
			clEnqueueMapBuffer(test_queue(), mem, CL_TRUE, both, 0, size, 0, NULL, NULL, NULL);
		assert_mem_is_zero_and_release(mem, mapped, size);
		if (!test_device_is_cpu())
			continue;

		mem = clCreateImage2D(test_context(), 0, &(cl_image_format){ CL_R, CL_UNORM_INT8 }, side,
		                      side, 0, NULL, NULL);
		mapped = clEnqueueMapImage(test_queue(), mem, CL_TRUE, both, (size_t[3]){ 0 },
		                           (size_t[]){ side, side, 1 }, &pitch, NULL, 0, NULL, NULL, NULL);
		assert_mem_is_zero_and_release(mem, mapped, size);

		mapped = clSVMAlloc(test_context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
		assert_zero_and_spoil(mapped, size);
		clSVMFree(test_context(), mapped);
	}
}

TEST(a_map_may_invalidate_beside_other_flags)
{
	cl_mem buffer = make_buffer(4, &(cl_int){ 7 });
	const cl_map_flags all = CL_MAP_READ | CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;
	cl_int *mapped = clEnqueueMapBuffer(test_queue(), buffer, CL_TRUE, all, 0, 4, 0, NULL, NULL, NULL);
	assert_non_null(mapped);
	assert_int_equal(*mapped, 7);
	assert_refused(
		clEnqueueMapBuffer(test_queue(), buffer, CL_TRUE, all + 1, 0, 4, 0, NULL, NULL, &error),
		CL_INVALID_VALUE);
	assert_cl(clEnqueueUnmapMemObject(test_queue(), buffer, mapped, 0, NULL, NULL) ||
	          clReleaseMemObject(buffer));
}

TEST(a_copy_within_a_buffer_needs_both_pitches_equal)
{
	cl_mem buffer = make_buffer(4096, NULL);
	const size_t from[3] = { 0 }, to[3] = { 2048 }, region[] = { 8, 2, 2 };
	const size_t pitches[][2] = { { 8, 64 }, { 16, 64 }, { 8, 128 } };
	for (size_t i = 0; i < ARRAY_SIZE(pitches); i++)
		assert_cl_status(clEnqueueCopyBufferRect(test_queue(), buffer, buffer, from, to, region, 8,
		                                         64, pitches[i][0], pitches[i][1], 0, NULL, NULL),
		                 i ? CL_INVALID_VALUE : CL_SUCCESS);
	assert_cl(clFinish(test_queue()) || clReleaseMemObject(buffer));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(copies_touch_exactly_their_range),
		cmocka_unit_test(reads_work_at_any_distance_from_the_buffer),
		cmocka_unit_test(fills_repeat_each_size_of_pattern),
		cmocka_unit_test(rectangles_match_a_byte_by_byte_model),
		cmocka_unit_test(overlap_is_refused_exactly_when_bytes_are_shared),
		cmocka_unit_test(sizes_and_offsets_that_overflow_are_refused),
		cmocka_unit_test(sub_buffer_is_a_view_that_keeps_its_parent),
		cmocka_unit_test(maps_are_zero_copy_and_counted),
		cmocka_unit_test(flags_are_checked_and_enforced),
		cmocka_unit_test(destructors_run_newest_first_once_the_work_is_done),
		cmocka_unit_test(commands_that_move_no_data_hold_their_buffers_too),
		cmocka_unit_test(new_memory_reads_as_zeros_even_if_it_is_reused),
		cmocka_unit_test(a_map_may_invalidate_beside_other_flags),
		cmocka_unit_test(a_copy_within_a_buffer_needs_both_pitches_equal),
	};
	return run_cl_tests(tests, argc, argv);
}
