#include "core/program/printf.h"
#include "util/file.h"
#include "util/macros.h"

#include <stdlib.h>

static const char *any_string(void *strings, uint64_t address)
{
	return address % 2 ? strings : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint64_t values[] = { 0, 7, UINT64_MAX, 0x7fefffffffffffff, 0x80000000, 1 };
	struct blob format;
	if (!blob_copy(&format, (struct span){ data, size }))
		return 0;
	struct byte_writer text = { 0 };
	printf_format(&(struct printf_call){ format.data, values, ARRAY_SIZE(values), any_string, "text" },
	              &text);
	free(text.data);
	free(format.data);
	return 0;
}
