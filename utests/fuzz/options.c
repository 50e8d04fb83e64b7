#include "build/options.h"
#include "util/file.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct blob text;
	if (!blob_copy(&text, (struct span){ data, size }))
		return 0;
	for (enum build_step step = STEP_BUILD; step <= STEP_LINK; step++) {
		struct options options;
		options_parse(&options, text.data, step);
		/* Anything else would reach the compiler as a file's name. */
		for (unsigned i = 0; i < options.count; i++)
			if (options.words[i][0] != '-' || strlen(options.words[i]) > size)
				abort();
		options_finish(&options);
	}
	free(text.data);
	return 0;
}
