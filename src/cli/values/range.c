#include "cli/values/range.h"

#include "cli/command.h"
#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

bool parse_range(const char *what, const char *text, struct range *range)
{
	*range = (struct range){ .items = 1 };
	if (!text)
		return true;
	char *copy = format_text("%s", text), *rest = copy;
	bool ok = true;
	for (char *word; ok && (word = strsep(&rest, ",x"));) {
		uint64_t size;
		ok = range->dimensions < 3 && parse_count(word, &size) && size &&
		     !__builtin_mul_overflow(range->items, size, &range->items);
		if (ok)
			range->size[range->dimensions++] = size;
	}
	free(copy);
	return ok || fail("%s takes one to three sizes, such as 1024 or 64x32, not '%s'", what, text);
}
