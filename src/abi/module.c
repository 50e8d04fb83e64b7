#include "abi/module.h"

#include <stdlib.h>

enum { MODULE_MAGIC = 0x4d4c4343 /* "CCLM" */, MODULE_VERSION = 2, FIRST_WITH_TITLES = 2 };

static void write_kernel(const struct kernel_info *kernel, struct byte_writer *out)
{
	write_string(out, kernel->name);
	write_string(out, kernel->title ? kernel->title : "");
	write_string(out, kernel->attributes);
	write_u32(out, kernel->traits);
	for (int d = 0; d < 3; d++)
		write_u32(out, kernel->required_size[d]);
	write_u64(out, kernel->local_bytes);
	write_u64(out, kernel->private_bytes);
	write_u32(out, kernel->arg_count);
	for (uint32_t i = 0; i < kernel->arg_count; i++) {
		const struct kernel_arg_info *arg = &kernel->args[i];
		write_string(out, arg->name);
		write_string(out, arg->type_name);
		write_u32(out, arg->kind);
		write_u32(out, arg->access);
		write_u32(out, arg->qualifiers);
		write_u32(out, arg->size);
	}
}

void module_write(const struct module *module, struct byte_writer *out)
{
	write_u32(out, MODULE_MAGIC);
	write_u32(out, MODULE_VERSION);
	write_u32(out, module->type);
	write_u64(out, module->variable_bytes);
	write_u32(out, module->kernel_count);
	for (uint32_t i = 0; i < module->kernel_count; i++)
		write_kernel(&module->kernels[i], out);
	write_u64(out, module->bitcode_bytes);
	write_bytes(out, module->bitcode, module->bitcode_bytes);
}

/* Offsets are not stored: each argument follows the one before it, at a multiple of 8. */
static bool read_arg(struct kernel_arg_info *arg, uint32_t *block_bytes, struct byte_reader *in)
{
	arg->name = read_string(in);
	arg->type_name = read_string(in);
	uint32_t kind = read_u32(in);
	arg->access = read_u32(in);
	arg->qualifiers = read_u32(in);
	arg->size = read_u32(in);
	arg->offset = *block_bytes;
	uint64_t end = arg->offset + (((uint64_t)arg->size + 7) & ~(uint64_t)7);
	if (in->failed || kind >= KERNEL_ARG_KINDS || (kind != KERNEL_ARG_VALUE && arg->size != 8) ||
	    end > UINT32_MAX)
		return false;
	arg->kind = kind;
	*block_bytes = end;
	return true;
}

static enum module_status read_kernel(struct kernel_info *kernel, uint32_t version, struct byte_reader *in)
{
	kernel->name = read_string(in);
	kernel->title = version >= FIRST_WITH_TITLES ? read_string(in) : NULL;
	kernel->attributes = read_string(in);
	kernel->traits = read_u32(in);
	for (int d = 0; d < 3; d++)
		kernel->required_size[d] = read_u32(in);
	kernel->local_bytes = read_u64(in);
	kernel->private_bytes = read_u64(in);
	kernel->arg_count = read_u32(in);
	if (in->failed || kernel->arg_count > in->left)
		return MODULE_MALFORMED;
	kernel->args = calloc((size_t)kernel->arg_count + 1, sizeof *kernel->args);
	if (!kernel->args)
		return MODULE_NO_MEMORY;
	for (uint32_t i = 0; i < kernel->arg_count; i++)
		if (!read_arg(&kernel->args[i], &kernel->args_bytes, in))
			return MODULE_MALFORMED;
	return MODULE_OK;
}

static enum module_status read_module(struct module *module, struct byte_reader *in)
{
	uint32_t magic = read_u32(in), version = read_u32(in);
	if (magic != MODULE_MAGIC || !version || version > MODULE_VERSION)
		return MODULE_MALFORMED;
	uint32_t type = read_u32(in);
	module->variable_bytes = read_u64(in);
	uint32_t count = read_u32(in);
	if (in->failed || type < MODULE_OBJECT || type > MODULE_EXECUTABLE || count > in->left)
		return MODULE_MALFORMED;
	module->type = type;
	module->kernels = calloc((size_t)count + 1, sizeof *module->kernels);
	if (!module->kernels)
		return MODULE_NO_MEMORY;
	while (module->kernel_count < count) {
		enum module_status status =
			read_kernel(&module->kernels[module->kernel_count++], version, in);
		if (status != MODULE_OK)
			return status;
	}
	module->bitcode_bytes = read_u64(in);
	module->bitcode = read_bytes(in, module->bitcode_bytes);
	return in->failed || in->left ? MODULE_MALFORMED : MODULE_OK;
}

enum module_status module_read(struct module *module, const void *data, size_t size)
{
	*module = (struct module){ 0 };
	enum module_status status = read_module(module, &(struct byte_reader){ .data = data, .left = size });
	if (status != MODULE_OK)
		module_finish(module);
	return status;
}

void module_finish(struct module *module)
{
	for (uint32_t i = 0; module->kernels && i < module->kernel_count; i++)
		free(module->kernels[i].args);
	free(module->kernels);
	*module = (struct module){ 0 };
}
