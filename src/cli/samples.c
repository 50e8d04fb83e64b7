#include "cli/samples.h"

#include "cli/output.h"

#include <stdlib.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = 48 };

void samples_add(struct samples *samples, uint64_t value)
{
	*APPEND(samples->values, samples->count) = value;
}

static void insertion_sort(uint64_t *values, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		uint64_t value = values[i];
		size_t place = i;
		for (; place && values[place - 1] > value; place--)
			values[place] = values[place - 1];
		values[place] = value;
	}
}

/* American flag sort, from the digit at shift downwards. */
static void radix_sort(uint64_t *values, size_t count, unsigned shift)
{
	if (count <= FEW) {
		insertion_sort(values, count);
		return;
	}
	size_t next[DIGITS], end[DIGITS] = { 0 };
	for (size_t i = 0; i < count; i++)
		end[(values[i] >> shift) % DIGITS]++;
	for (size_t digit = 0, total = 0; digit < DIGITS; digit++) {
		next[digit] = total;
		total += end[digit];
		end[digit] = total;
	}
	for (size_t digit = 0; digit < DIGITS; digit++) {
		while (next[digit] < end[digit]) {
			uint64_t *here = &values[next[digit]], value = *here;
			uint64_t *home = &values[next[(value >> shift) % DIGITS]++];
			*here = *home;
			*home = value;
		}
	}
	for (size_t digit = 0, start = 0; shift && digit < DIGITS; start = end[digit++])
		radix_sort(values + start, end[digit] - start, shift - DIGIT_BITS);
}

void samples_sort(struct samples *samples)
{
	radix_sort(samples->values, samples->count, 64 - DIGIT_BITS);
}

uint64_t samples_percentile(const struct samples *samples, unsigned percent)
{
	size_t rank = divide_up(samples->count * percent, 100);
	return samples->count ? samples->values[rank ? rank - 1 : 0] : 0;
}

void samples_free(struct samples *samples)
{
	free(samples->values);
	*samples = (struct samples){ 0 };
}
