#include "cases.h"

kernel void reads_before_the_write(global float *out, local float *scratch)
{
	scratch[L] = 1;
	barrier(LOCAL);
	float x = scratch[(L + 1) % 64]; // race
	scratch[L] = x + L;              // race
}

/* The item that writes is the last to have read, and the first too. */
kernel void one_of_many_readers_writes(global float *out, local float *scratch)
{
	scratch[L] = 1;
	barrier(LOCAL);
	out[I] = scratch[0]; // race
	if (!L)
		scratch[0] = 2; // race
}

kernel void wrong_fence(global float *out, global float *words)
{
	words[I] = I; // race
	barrier(LOCAL);
	out[I] = words[I ^ 1]; // race
}

kernel void barrier_between_groups(global float *out, global float *words)
{
	words[I] = I; // race
	barrier(GLOBAL);
	out[I] = words[I ^ 64]; // race
}

kernel void every_group_adds(global float *out)
{
	if (!L)
		out[0] += 1; // race
}

kernel void fence_is_no_barrier(global float *out, volatile local float *scratch)
{
	scratch[L] = 0;
	barrier(LOCAL);
	scratch[L] = L; // race
	mem_fence(LOCAL);
	out[I] = scratch[L & 32]; // race
}

kernel void cleared_while_counting(global int *words)
{
	if (I == 200)
		*words = 0; // race
	atomic_inc(words);  // race
}

kernel void read_while_counting(global int *words, global float *out)
{
	atomic_inc(words); // race
	if (I == 255)
		out[0] = *words; // race
}

kernel void bytes(global uchar *words)
{
	words[I] = 1; // race
	if (I == 3)
		words[0] = 2; // race
}

kernel void copy_not_awaited(global float *out, global float *in, local float *scratch)
{
	event_t done = async_work_group_copy(scratch, in, 64, 0); // race
	barrier(LOCAL);
	out[I] = scratch[L]; // race
	wait_group_events(1, &done);
}

kernel void copy_without_a_barrier(global float *out, local float *scratch)
{
	scratch[L] = 1;                                                     // race
	event_t done = async_work_group_copy(out + 64 * G, scratch, 64, 0); // race
	wait_group_events(1, &done);
}

kernel void one_texel(write_only image2d_t picture)
{
	write_imagef(picture, (int2)(I % 16, 0), I); // race
}

kernel void returns_early(global float *out)
{
	if (I == 70)
		return;
	barrier(LOCAL); // divergent-barrier
}

kernel void half_the_group_returns(global float *out)
{
	if (L >= 32)
		return;
	barrier(LOCAL); // divergent-barrier
}

void wait_for_all(void)
{
	barrier(LOCAL); // divergent-barrier
}

kernel void one_barrier_from_two_calls(global float *out)
{
	if (L < 32) {
		wait_for_all();
		out[I] = 1;
	} else {
		out[I] = 2;
		wait_for_all();
	}
}

kernel void copies_differ(global float *in, local float *scratch)
{
	event_t done = async_work_group_copy(scratch, in + L, 64, 0); // divergent-barrier
	wait_group_events(1, &done);
}

kernel void one_item_copies(global float *in, local float *scratch)
{
	event_t done = 0;
	if (!L)
		done = async_work_group_copy(scratch, in, 64, 0); // divergent-barrier
	wait_group_events(1, &done);
}

kernel void sound_neighbouring_bytes(global uchar *words, global float *out)
{
	words[I] = I;
	out[I] = words[I];
}

kernel void sound_same_value(global int *words, global float *in)
{
	if (in[I] > 3)
		*words = 1;
}

kernel void sound_global_exchange(global float *out, global float *words)
{
	words[I] = I;
	barrier(GLOBAL);
	out[I] = words[I ^ 63];
}

kernel void sound_copies(global float *out, global float *in, local float *scratch)
{
	event_t done = async_work_group_copy(scratch, in + 64 * G, 64, 0);
	wait_group_events(1, &done);
	scratch[63 - L] *= 2;
	barrier(LOCAL);
	done = async_work_group_copy(out + 64 * G, scratch, 64, 0);
	wait_group_events(1, &done);
	scratch[L] = 0;
}

kernel void sound_float_sum(volatile global int *words)
{
	for (int old = *words, seen; (seen = atomic_cmpxchg(words, old, as_int(as_float(old) + 1))) != old;)
		old = seen;
}

kernel void sound_last_group_sums(global int *words, global float *out)
{
	local int ticket;
	out[I] = I;
	mem_fence(GLOBAL);
	barrier(LOCAL);
	if (!L)
		ticket = atomic_inc(words);
	barrier(LOCAL);
	if (ticket == 3)
		words[1 + L] = out[L] + out[64 + L] + out[128 + L] + out[192 + L];
}

kernel void sound_whole_groups_skip(global float *out)
{
	for (int k = 0; k < G; k++)
		barrier(LOCAL);
}

#if __OPENCL_C_VERSION__ >= 200
#define TICKET(order, scope) atomic_fetch_add_explicit(words, 1, memory_order_##order, memory_scope_##scope)

kernel void relaxed_signal(global atomic_int *words, global float *out)
{
	out[I] = I; // race
	if (TICKET(relaxed, device) == 255)
		out[I] += out[I ^ 128]; // race
}

kernel void released_but_not_acquired(global atomic_int *words, global float *out)
{
	out[I] = I; // race
	if (TICKET(release, device) == 255)
		out[I] += out[I ^ 128]; // race
}

kernel void written_after_the_release(global atomic_int *words, global float *out)
{
	int ticket = TICKET(acq_rel, device);
	out[I] = I; // race
	if (ticket == 255)
		out[I] += out[I ^ 128]; // race
}

kernel void scope_too_narrow(global atomic_int *words)
{
	TICKET(relaxed, work_group); // race
}

kernel void different_locks(global atomic_int *words, global float *out)
{
	if (L)
		return;
	atomic_exchange(words + G, 1);
	out[0] += 1; // race
	atomic_store(words + G, 0);
}

kernel void sub_group_barrier_only(global float *out, local float *scratch)
{
	scratch[L] = 0;
	barrier(LOCAL);
	scratch[L] = L; // race
	sub_group_barrier(LOCAL);
	out[I] = scratch[L ^ 32]; // race
}

__attribute__((intel_reqd_sub_group_size(8))) kernel void small_sub_groups(global float *out,
                                                                           local float *scratch)
{
	scratch[L] = 0;
	barrier(LOCAL);
	scratch[L] = L; // race
	sub_group_barrier(LOCAL);
	out[I] = scratch[L ^ 8]; // race
}

kernel void some_reduce(global float *out)
{
	if (L % 8)
		out[I] = sub_group_reduce_add(1); // divergent-barrier
}

kernel void broadcasts_differ(global float *out)
{
	out[I] = work_group_broadcast(1, L % 2); // divergent-barrier
}

kernel void sound_release_and_acquire(global atomic_int *words, global float *out)
{
	out[I] = I;
	if (TICKET(acq_rel, device) == 255)
		out[I] += out[I ^ 128] + out[I ^ 1];
}

kernel void sound_fences(global atomic_int *words, global float *out)
{
	out[I] = I;
	barrier(GLOBAL);
	if (L)
		return;
	atomic_work_item_fence(GLOBAL, memory_order_release, memory_scope_device);
	if (TICKET(relaxed, device) == 3) {
		atomic_work_item_fence(GLOBAL, memory_order_acquire, memory_scope_device);
		out[I] += out[I ^ 129];
	}
}

kernel void sound_lock(global atomic_int *words, global float *out)
{
	while (atomic_exchange_explicit(words, 1, memory_order_acquire))
		;
	out[0] += 1;
	atomic_store_explicit(words, 0, memory_order_release);
}

__attribute__((intel_reqd_sub_group_size(16))) kernel void sound_exchanges(global float *out)
{
	int unset;
	if (L % 16 == 1)
		unset = 1;
	uint own = intel_sub_group_block_read((global uint *)out + (I & -16));
	if (L % 4)
		own += sub_group_non_uniform_reduce_add(own) + sub_group_broadcast_first(unset);
	intel_sub_group_block_write((global uint *)out + (I & -16), own);
}

kernel void sound_sub_groups(global float *out, local float *scratch)
{
	scratch[L] = L;
	if (get_sub_group_id()) {
		sub_group_barrier(LOCAL);
		out[I] = scratch[L ^ 31] + sub_group_reduce_add(1);
	}
	int unset;
	if (!L)
		unset = 1;
	out[I] += work_group_broadcast(unset, 0);
}
#endif
