/* Growing lists of measurements. Each starts zeroed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct samples {
	uint64_t *values;
	size_t count;
};

void samples_add(struct samples *samples, uint64_t value);
/* In place and in linear time: qsort would take a second copy of millions of values. */
void samples_sort(struct samples *samples);
/* Of sorted samples, by nearest rank. 0 if there are none. */
uint64_t samples_percentile(const struct samples *samples, unsigned percent);
void samples_free(struct samples *samples);
