/* The input is tried as a container, and as the module inside one, past the checksum. */
#include "build/binary.h"
#include "abi/module.h"

#include <stdlib.h>

static void check_module(struct span bytes)
{
	struct module module;
	if (module_read(&module, bytes.data, bytes.size) != MODULE_OK)
		return;
	struct byte_writer again = { 0 };
	module_write(&module, &again);
	if (again.size != bytes.size || memcmp(again.data, bytes.data, bytes.size) != 0)
		abort();
	free(again.data);
	module_finish(&module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct binary binary;
	if (!binary_read(&binary, (struct span){ data, size }))
		check_module(binary.code);

	struct byte_writer container = { 0 };
	binary_write(&(struct binary){ CL_PROGRAM_BINARY_TYPE_EXECUTABLE, "cpu", { data, size } },
	             &container);
	if (binary_read(&binary, (struct span){ container.data, container.size }) || binary.code.size != size)
		abort();
	check_module(binary.code);
	free(container.data);
	return 0;
}
