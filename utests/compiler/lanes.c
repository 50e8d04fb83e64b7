/* Cases where running work-items in lanes could go wrong in ways that random kernels do not show. */
#include "body.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

TEST(division_is_exact_and_never_traps)
{
	assert_each("out[i] = (INT_MIN + i) / (i - 1) + (long)i % (i - 7L) * 0;", 64,
	            i == 0 || i == 1 ? INT_MIN + i : (INT_MIN + i) / (i - 1));
	assert_each("out[i] = (UINT_MAX - i) % (i * 16777259u + 3);", 64,
	            (int)((UINT_MAX - i) % (i * 16777259u + 3)));
	assert_each("long d = i % 3; if (d) out[i] = (1L << 40) / d >> 20;", 64,
	            i % 3 ? (1 << 20) / (i % 3) : 0);
}

TEST(values_wrap_between_lanes)
{
	assert_each("out[i] = (ulong)(i + 0xfffffff3u) >> 32 | (long)(int)(i + 0x7ffffff3u) >> 40;", 64,
	            i < 13 ? 0 : -1);
	assert_each("out[(uchar)(i + 13)] = i;", 64, (i - 13) & 255);
	assert_each("if (i + 0x7ffffff3u < 0x80000000u) out[i] = 1;", 64, i < 13);
	assert_each("if ((int)(i + 0x7ffffff3u) > 5) out[i] = 1;", 64, i < 13);
}

TEST(items_may_return_before_a_barrier)
{
	assert_each("local int t[128]; int l = get_local_id(0); if (l >= 70) return;"
	            "t[l] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[69 - l];",
	            128, i % 128 < 70 ? i / 128 * 128 + 69 - i % 128 : 0);
}

TEST(an_endless_loop_that_no_item_reaches_does_not_run)
{
	assert_each(
		"for (int k = 0; k < i % 5; k++) { if (out[i] < 0) for (;;) atomic_inc(out); out[i] += 2; }",
		64, i % 5 * 2);
	assert_each("for (int k = 0; k < i % 5; k++) { if (out[i] >= 0) out[i] += 2; else for (;;) "
	            "atomic_inc(out); }",
	            64, i % 5 * 2);
	assert_each("if (out[i] < 0) for (;;) atomic_inc(out); out[i] = 3;", 64, 3);
	assert_each("if (out[i] >= 0) { out[i] = 3; return; } for (;;) atomic_inc(out);", 64, 3);
}

TEST(restrict_does_not_hide_a_barrier)
{
	cl_kernel kernel =
		build_kernel("kernel void k(global int *restrict p) { int i = get_local_id(0), old = p[0];"
	                     "barrier(CLK_GLOBAL_MEM_FENCE); if (i == 255) p[0] = 7;"
	                     "barrier(CLK_GLOBAL_MEM_FENCE); p[i + 1] = p[0] - old; }",
	                     "k", NULL);
	cl_int out[ITEMS + 1];
	cl_mem buffer = make_buffer(sizeof out, NULL);
	set_arg(kernel, 0, buffer);
	run_kernel(kernel, ITEMS, ITEMS);
	read_buffer(buffer, sizeof out, out);
	for (int i = 0; i <= ITEMS; i++)
		assert_int_equal(out[i], 7);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseKernel(kernel));
}

/* The same kernel meets distinct buffers, one buffer twice, and a buffer with a part of itself. */
TEST(arguments_may_share_memory)
{
	enum { WORDS = 64, PART = 32 };
	cl_kernel kernel = build_kernel("kernel void k(global int *a, global const int *b, int at, int n) {"
	                                "for (int k = 0; k < n; k++) a[at] += b[0]; }",
	                                "k", NULL);
	for (int sharing = 0; sharing < 3; sharing++) {
		cl_int words[WORDS] = { [0] = 1, [PART] = 1 };
		cl_mem a = make_buffer(sizeof words, words), other = make_buffer(sizeof words, words);
		cl_mem part =
			clCreateSubBuffer(a, 0, CL_BUFFER_CREATE_TYPE_REGION,
		                          &(cl_buffer_region){ PART * sizeof *words, sizeof *words }, NULL);
		cl_int at = sharing == 2 ? PART : 0;
		set_arg(kernel, 0, a);
		set_arg(kernel, 1, sharing == 0 ? other : sharing == 1 ? a : part);
		set_arg(kernel, 2, at);
		set_arg(kernel, 3, (cl_int)10);
		run_kernel(kernel, 1, 1);
		read_buffer(a, sizeof words, words);
		assert_int_equal(words[at], sharing ? 1 << 10 : 11);
		assert_cl(clReleaseMemObject(part));
		assert_cl(clReleaseMemObject(other));
		assert_cl(clReleaseMemObject(a));
	}
	assert_cl(clReleaseKernel(kernel));
}

TEST(private_arrays_survive_barriers)
{
	assert_each("int a[300]; for (int k = 0; k < 300; k++) a[k] = i * k;"
	            "barrier(CLK_LOCAL_MEM_FENCE); out[i] = a[i + out[i]];",
	            64, i * i);
	assert_each("int a[3] = { i, 1, 2 }, b[3] = { 4, 5, -i }, *p = i & 1 ? a : b + 2;"
	            "barrier(CLK_LOCAL_MEM_FENCE); out[i] = p[out[i]];",
	            64, i & 1 ? i : -i);
}

TEST(huge_private_arrays_run)
{
	static const char *const between[] = { "", "barrier(CLK_LOCAL_MEM_FENCE);" };
	for (size_t i = 0; i < ARRAY_SIZE(between); i++) {
		char body[256];
		cl_int out[ITEMS];
		snprintf(body, sizeof body,
		         "int a[1 << 22]; for (int k = 0; k < 1 << 22; k += 1 << 12) a[k] = k + i; %s out[i] "
		         "= a[(1023 - out[i]) << 12];",
		         between[i]);
		run_body(body, 8, 4, out);
		for (int item = 0; item < 8; item++)
			assert_int_equal(out[item], (1023 << 12) + item);
	}
}

TEST(subnormals_are_flushed_only_on_request)
{
	for (int flush = 1; flush >= 0; flush--) {
		cl_kernel kernel =
			build_kernel("kernel void k(global float *p) { p[get_global_id(0)] *= 0.25f; }", "k",
		                     flush ? "-cl-denorms-are-zero" : NULL);
		cl_uint bits[ITEMS];
		for (int i = 0; i < ITEMS; i++)
			bits[i] = 0x00800000;
		cl_mem buffer = make_buffer(sizeof bits, bits);
		set_arg(kernel, 0, buffer);
		run_kernel(kernel, ITEMS, 0);
		read_buffer(buffer, sizeof bits, bits);
		for (int i = 0; i < ITEMS; i++)
			assert_int_equal(bits[i], flush ? 0 : 0x00200000);
		assert_cl(clReleaseMemObject(buffer));
		assert_cl(clReleaseKernel(kernel));
	}
}

/* The pointer reaches the kernel inside a buffer, so the runtime cannot know how far it leads. */
TEST(a_pointer_from_memory_may_reach_past_4_gib)
{
	size_t step = (size_t)1 << 25;
	char *host = mmap(NULL, ITEMS * step, PROT_READ | PROT_WRITE,
	                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (host == MAP_FAILED)
		skip_because("8 GiB of addresses are not to be had");
	cl_kernel kernel = build_kernel("kernel void k(global ulong *p) { size_t i = get_global_id(0); "
	                                "((global char *)*p)[i << 25] = i; }",
	                                "k", NULL);
	cl_mem buffer = make_buffer(sizeof host, &host);
	set_arg(kernel, 0, buffer);
	run_kernel(kernel, ITEMS, 0);
	for (int i = 0; i < ITEMS; i++)
		assert_int_equal((uint8_t)host[i * step], i);
	munmap(host, ITEMS * step);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseKernel(kernel));
}

TEST(swapped_pointers_keep_their_objects)
{
	assert_each("local int a[64], b[64]; local int *from = a, *to = b; int l = get_local_id(0); a[l] = 1;"
	            "for (int d = 1; d < get_local_size(0); d *= 2) { barrier(CLK_LOCAL_MEM_FENCE);"
	            "to[l] = from[l] + (l >= d ? from[l - d] : 0); local int *t = from; from = to; to = t; }"
	            "out[i] = from[l];",
	            64, i % 64 + 1);
}

/* vload takes a generic pointer, so this reads one buffer in two address spaces. */
TEST(a_lone_item_mixes_vector_and_scalar_loads)
{
	cl_kernel kernel = build_kernel("kernel void k(global double *p, global double8 *out) { *out = "
	                                "(double8)(vload3(0, p), p[3], vload4(0, p + 4)); }",
	                                "k", NULL);
	const double in[8] = { 1, 2, 3, 4, 5, 6, 7, 8 };
	double out[8];
	cl_mem from = make_buffer(sizeof in, in), to = make_buffer(sizeof out, NULL);
	set_arg(kernel, 0, from);
	set_arg(kernel, 1, to);
	run_kernel(kernel, 1, 1);
	read_buffer(to, sizeof out, out);
	assert_memory_equal(out, in, sizeof in);
	assert_cl(clReleaseMemObject(from));
	assert_cl(clReleaseMemObject(to));
	assert_cl(clReleaseKernel(kernel));
}

TEST(group_ids_hold_in_narrow_groups)
{
	assert_each("out[i] = get_group_id(0) * 10 + get_local_id(0);", 2, i / 2 * 10 + i % 2);
	cl_int out[ITEMS];
	run_body("atomic_add(out + get_group_id(0) % 256, get_group_id(0) + get_local_id(0) + "
	         "get_local_size(0));",
	         4 * ITEMS, 1, out);
	for (int i = 0; i < ITEMS; i++)
		assert_int_equal(out[i], 4 * i + 6 * ITEMS + 4);
}

/* Its rows run along dimension 1, so the lanes do too. */
TEST(a_transposed_launch_keeps_its_ids)
{
	enum { WIDTH = 10, HEIGHT = 44, DEPTH = 2, FACTS = 8 };
	static const char source[] =
		"kernel SIZE void k(global int *out, int d) {"
		"size_t x = get_global_id(0) - 3, y = get_global_id(1) - 500, z = get_global_id(2);"
		"global int *p = out + ((z * get_global_size(0) + x) * get_global_size(1) + y);"
		"p[0] = get_global_linear_id(); p[N] = get_global_id(d); p[2 * N] = "
		"get_global_offset(!d);\n#ifdef GROUPS\n"
		"p[3 * N] = get_local_linear_id(); p[4 * N] = get_group_id(0) * 100 + get_group_id(d);"
		"p[5 * N] = get_local_size(0) * 100 + get_local_size(1); p[6 * N] = get_num_groups(0) * 100 "
		"+ get_enqueued_local_size(1);"
		"p[7 * N] = work_group_scan_exclusive_add(1);\n#endif\n}";
	static const char *const forms[] = {
		"-DSIZE=", "-DSIZE= -DGROUPS", "-DSIZE=__attribute__((reqd_work_group_size(4,16,1))) -DGROUPS"
	};
	for (size_t form = 0; form < ARRAY_SIZE(forms); form++) {
		static cl_int out[FACTS][DEPTH][WIDTH][HEIGHT];
		char options[128];
		snprintf(options, sizeof options, "-cl-std=CL3.0 -DN=%d %s", DEPTH * WIDTH * HEIGHT,
		         forms[form]);
		cl_kernel kernel = build_kernel(source, "k", options);
		cl_mem buffer = make_buffer(sizeof out, NULL);
		set_arg(kernel, 0, buffer);
		set_arg(kernel, 1, (cl_int)1);
		assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 3, (size_t[]){ 3, 500, 0 },
		                                 (size_t[]){ WIDTH, HEIGHT, DEPTH },
		                                 form ? (size_t[]){ 4, 16, 1 } : NULL, 0, NULL, NULL));
		read_buffer(buffer, sizeof out, out);
		for (int i = 0; i < DEPTH * HEIGHT * WIDTH; i++) {
			int x = i % WIDTH, y = i / WIDTH % HEIGHT, z = i / WIDTH / HEIGHT;
			int across = x < 8 ? 4 : 2, down = y < 32 ? 16 : 12, local = y % 16 * across + x % 4;
			const int expected[FACTS] = {
				i, y + 500, 3, local, x / 4 * 100 + y / 16, across * 100 + down, 316, local
			};
			for (int fact = 0; fact < (form ? FACTS : 3); fact++)
				assert_int_equal(out[fact][z][x][y], expected[fact]);
		}
		assert_cl(clReleaseMemObject(buffer));
		assert_cl(clReleaseKernel(kernel));
	}
}

TEST(lanes_may_run_along_dimension_2)
{
	const char *source =
		"kernel void k(global int *out) {"
		"size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);"
		"out[(x * get_global_size(1) + y) * get_global_size(2) + z] = get_global_linear_id(); }";
	cl_kernel kernel = build_kernel(source, "k", "-cl-std=CL3.0");
	static cl_int out[5][6][40];
	cl_mem buffer = make_buffer(sizeof out, NULL);
	set_arg(kernel, 0, buffer);
	assert_cl(clEnqueueNDRangeKernel(test_queue(), kernel, 3, NULL, (size_t[]){ 5, 6, 40 }, NULL, 0, NULL,
	                                 NULL));
	read_buffer(buffer, sizeof out, out);
	for (int i = 0; i < 5 * 6 * 40; i++)
		assert_int_equal(out[i % 5][i / 5 % 6][i / 30], i);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseKernel(kernel));
}

TEST(a_lock_among_lanes_is_released)
{
	cl_int out[ITEMS];
	run_body("while (atomic_cmpxchg(out, 0, 1)) {} ((volatile global int *)out)[1] += i; "
	         "atomic_xchg(out, 0);",
	         ITEMS, 64, out);
	assert_int_equal(out[1], ITEMS * (ITEMS - 1) / 2);
}

TEST(a_shared_counter_gives_each_item_its_own_number)
{
	cl_int out[ITEMS];
	run_body("if (i % 3) out[1 + atomic_inc(out)]++;", 240, 48, out);
	assert_int_equal(out[0], 160);
	for (int i = 1; i < ITEMS; i++)
		assert_int_equal(out[i], i <= 160);
}

TEST(sub_groups_pass_different_barriers)
{
	assert_each(
		"local int t[128]; int v = 1; for (uint k = 0; k < get_sub_group_id(); k++) v = "
		"sub_group_reduce_add(v);"
		"t[get_local_id(0)] = v; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[127 - get_local_id(0)];",
		128, 1 << 5 * (3 - i % 128 / 32));
}

TEST(collectives_hold_in_whole_and_partial_sub_groups)
{
	static const char body[] =
		"int l = get_local_id(0); out[i] = sub_group_scan_inclusive_add(l) + 1000 * "
		"sub_group_broadcast(l, 1) +"
		"(int)sub_group_reduce_max((double)l) * 200000 - (int)work_group_scan_exclusive_add(2.0f);";
	for (int size = 4; size <= 128; size *= 2) {
		cl_int out[ITEMS];
		run_body(body, ITEMS, size, out);
		for (int i = 0; i < ITEMS; i++) {
			int l = i % size, first = l / 32 * 32, last = size < 32 ? size - 1 : first + 31;
			assert_int_equal(out[i], (first + l) * (l - first + 1) / 2 + 1000 * (first + 1) +
			                                 last * 200000 - 2 * l);
		}
	}
}

/* The buffer is one page between two that fault, and each body's idle lanes or gaps point outside it. */
TEST(idle_lanes_touch_no_memory)
{
	static const char *const bodies[] = {
		"if (i > 0 && i <= W) sum = p[(uint)i - 1];",
		"if (i < 5) sum = p[W - 5 + i];",
		"if (i < 5) p[W - 5 + i] = i;",
		"if (i < 7) sum = ((global uchar *)p)[4 * W - 7 + i];",
		"if (i < 7) ((global short *)p)[6 - i] = i;",
		"sum = p[W - 1 - 3 * 255 + 3 * i];",
		"if (i < 3) sum = vload4(i, p + W - 12).w + vload3(i, p + W - 9).z;",
		"if (i < 3) vstore8(vload8(i, p) * 3 + 1, i, p + W - 24);",
		"if (i * i < W) sum = p[i * i] + ((global uchar *)p)[4 * W - 1 - i * i];",
		"sum = p[min(W - 20 + i, W - 1)];",
		"if (i * i < W) sum = vload4(0, (global uchar *)p + 4 * W - 4 - i * i).w;",
		"if (i < 5) vstore4((uchar4)i, W - 5 + i, (global uchar *)p);",
		"for (int k = W - 300 + i; k < W; k += 128) sum += p[k];",
		/* Lanes that lie close together at each end, in no fixed pattern. */
		"sum = p[i * 40 / W] * i + p[W - 1 - i * 40 / W];",
		"sum = p[min(W - 90 + i * 1500 / W, W - 1)] * i;",
		"sum = ((global long *)p)[min(W / 2 - 40 + i * 700 / W, W / 2 - 1)] % 1001 * i;",
		"sum = vload3(0, (global uchar *)p + min(4 * W - 200 + i * 5000 / W, 4 * W - 3)).z * i;",
		"if (i % 5) sum = ((global ushort *)p)[i * 300 / W] * i;",
		/* Tables that end with the first 4 KiB. One is shorter than its index could reach. */
		"sum = p[1024 - 200 + (uchar)(i * 7 % (W > 0 ? 200 : 256))] * i;",
		"sum = p[1024 - 256 + (p[i % W] & 255)] * i + ((global short *)p)[p[i % W] & 63];",
		"sum = ((global uchar *)p)[4096 - 256 + (p[i % W] & 255)] * i;",
	};
	size_t page = sysconf(_SC_PAGESIZE);
	char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	assert_true(pages != MAP_FAILED && !mprotect(pages + page, page, PROT_READ | PROT_WRITE));
	cl_int status, total[2];
	cl_mem guarded = clCreateBuffer(test_context(), CL_MEM_USE_HOST_PTR, page, pages + page, &status);
	assert_cl(status);
	for (size_t i = 0; i < ARRAY_SIZE(bodies); i++) {
		char source[512];
		snprintf(source, sizeof source,
		         "kernel void k(global int *p, global int *total, int W) {"
		         "int i = get_global_id(0), sum = 0; %s atomic_add(total, sum); }",
		         bodies[i]);
		static uint8_t after[2][1 << 16];
		for (int vectorised = 0; vectorised < 2; vectorised++) {
			setenv("CHRONOCL_CPU_WIDTH", vectorised ? "0" : "1", true);
			rng_fill(&(struct rng){ i }, pages + page, page);
			cl_kernel kernel = build_kernel(source, "k", NULL);
			cl_mem sum = make_buffer(sizeof(cl_int), NULL);
			set_arg(kernel, 0, guarded);
			set_arg(kernel, 1, sum);
			set_arg(kernel, 2, (cl_int)(page / 4));
			run_kernel(kernel, ITEMS, 64);
			read_buffer(sum, sizeof(cl_int), &total[vectorised]);
			memcpy(after[vectorised], pages + page, page);
			assert_cl(clReleaseMemObject(sum));
			assert_cl(clReleaseKernel(kernel));
		}
		assert_int_equal(total[1], total[0]);
		assert_memory_equal(after[1], after[0], page);
	}
	assert_cl(clReleaseMemObject(guarded));
	munmap(pages, 3 * page);
}

/* Large enough for streaming stores on any cache that the device reports, up to a limit. */
TEST(large_outputs_are_whole_at_any_alignment)
{
	cl_ulong cache;
	assert_cl(
		clGetDeviceInfo(test_device(), CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof cache, &cache, NULL));
	size_t items = align_up(min_u64(cache / 4, 1 << 27), 1024), bytes = (items + 1) * sizeof(cl_uint);
	cl_kernel kernel = build_kernel("kernel void k(global uint *out, int shift) {"
	                                "out[get_global_id(0) + shift] = get_global_id(0) * 3 + shift; }",
	                                "k", NULL);
	cl_uint *out = malloc(bytes);
	assert_non_null(out);
	cl_mem buffer = make_buffer(bytes, NULL);
	set_arg(kernel, 0, buffer);
	for (cl_int shift = 0; shift < 2; shift++) {
		set_arg(kernel, 1, shift);
		run_kernel(kernel, items, 0);
		read_buffer(buffer, bytes, out);
		size_t wrong = 0;
		for (size_t i = 0; i < items; i++)
			wrong += out[i + shift] != i * 3 + shift;
		assert_int_equal(wrong, 0);
	}
	free(out);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl(clReleaseKernel(kernel));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(division_is_exact_and_never_traps),
		cmocka_unit_test(values_wrap_between_lanes),
		cmocka_unit_test(items_may_return_before_a_barrier),
		cmocka_unit_test(an_endless_loop_that_no_item_reaches_does_not_run),
		cmocka_unit_test(restrict_does_not_hide_a_barrier),
		cmocka_unit_test(arguments_may_share_memory),
		cmocka_unit_test(private_arrays_survive_barriers),
		cmocka_unit_test(huge_private_arrays_run),
		cmocka_unit_test(subnormals_are_flushed_only_on_request),
		cmocka_unit_test(a_pointer_from_memory_may_reach_past_4_gib),
		cmocka_unit_test(swapped_pointers_keep_their_objects),
		cmocka_unit_test(a_lone_item_mixes_vector_and_scalar_loads),
		cmocka_unit_test(group_ids_hold_in_narrow_groups),
		cmocka_unit_test(a_transposed_launch_keeps_its_ids),
		cmocka_unit_test(lanes_may_run_along_dimension_2),
		cmocka_unit_test(a_lock_among_lanes_is_released),
		cmocka_unit_test(a_shared_counter_gives_each_item_its_own_number),
		cmocka_unit_test(sub_groups_pass_different_barriers),
		cmocka_unit_test(collectives_hold_in_whole_and_partial_sub_groups),
		cmocka_unit_test(idle_lanes_touch_no_memory),
		cmocka_unit_test(large_outputs_are_whole_at_any_alignment),
	};
	return run_cl_tests(tests, argc, argv);
}
