#include "abi/variant.h"

#include "util/macros.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The text is the variant's words in hexadecimal, separated by dots, without trailing zeroes. */
enum { VARIANT_WORDS = sizeof(struct kernel_variant) / sizeof(uint32_t) };

void variant_format(const struct kernel_variant *variant, char text[VARIANT_TEXT_BYTES])
{
	_Static_assert(VARIANT_WORDS * 9 <= VARIANT_TEXT_BYTES, "each word takes up to 9 characters");
	uint32_t words[VARIANT_WORDS];
	memcpy(words, variant, sizeof words);
	int count = VARIANT_WORDS;
	while (count > 1 && !words[count - 1])
		count--;
	for (int i = 0; i < count; i++)
		text += sprintf(text, i ? ".%x" : "%x", words[i]);
}

bool variant_parse(struct kernel_variant *variant, const char *text)
{
	uint32_t words[VARIANT_WORDS] = { 0 };
	char *end = NULL;
	for (int i = 0; i < VARIANT_WORDS; i++, text = end + 1) {
		words[i] = strtoul(text, &end, 16);
		if (end == text || *end != '.')
			break;
	}
	memcpy(variant, words, sizeof words);
	const uint32_t *size = variant->local_size;
	for (int d = 0; d < 3; d++)
		if (size[d] > KERNEL_MAX_GROUP_SIZE || !size[d] != !size[0])
			return false;
	if (variant->max_groups &&
	    (!size[0] || !is_power_of_two(variant->max_groups) || variant->max_groups > VARIANT_MOST_GROUPS))
		return false;
	return !*end && is_power_of_two(variant->max_width) && variant->max_width <= VARIANT_MOST_LANES &&
	       is_power_of_two(variant->max_rows) && variant->max_rows <= VARIANT_MOST_ROWS &&
	       (!variant->forced_width ||
	        (is_power_of_two(variant->forced_width) && variant->forced_width <= VARIANT_MOST_LANES));
}
