/* The input is tried as a container, and as the module inside one, past the checksum. */
#include "build/binary.h"
#include "abi/module.h"

#include <stdlib.h>

static bool is_same(const struct byte_writer *written, struct span bytes)
{
	return written->size == bytes.size && !memcmp(written->data, bytes.data, bytes.size);
}

/* A module of an earlier version is written as one of the latest, which must then stay as it is. */
static void check_module(struct span bytes, bool must_stay)
{
	enum { MAGIC_AND_VERSION = 8 };
	struct module module;
	if (module_read(&module, bytes.data, bytes.size) != MODULE_OK) {
		if (must_stay)
			abort();
		return;
	}
	struct byte_writer again = { 0 };
	module_write(&module, &again);
	if (memcmp(again.data, bytes.data, MAGIC_AND_VERSION) != 0 && !must_stay)
		check_module((struct span){ again.data, again.size }, true);
	else if (!is_same(&again, bytes))
		abort();
	free(again.data);
	module_finish(&module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct binary binary;
	if (!binary_read(&binary, (struct span){ data, size }))
		check_module(binary.code, false);

	struct byte_writer container = { 0 };
	binary_write(&(struct binary){ CL_PROGRAM_BINARY_TYPE_EXECUTABLE, "cpu", { data, size } },
	             &container);
	if (binary_read(&binary, (struct span){ container.data, container.size }) || binary.code.size != size)
		abort();
	check_module(binary.code, false);
	free(container.data);
	return 0;
}
