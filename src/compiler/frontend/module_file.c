#include "compiler/frontend/frontend.h"
#include "compiler/ir/extras.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm/Config/llvm-config.h>

struct module read_module_file(const char *path)
{
	struct contents file = read_file(path);
	struct module module;
	if (module_read(&module, file.data, file.size) != MODULE_OK)
		fail(COMPILER_MISUSED, "%s is not a ChronoCL module", path);
	return module;
}

LLVMModuleRef parse_bitcode(const void *data, size_t size, bool lazy)
{
	/* LLVM reads what earlier releases wrote. What a later one wrote it may misread without a word. */
	unsigned producer = producer_of(data, size);
	if (producer > LLVM_VERSION_MAJOR)
		fail(COMPILER_REJECTED,
		     "the binary was made with LLVM %u, and this driver was built with LLVM %u; build the "
		     "program from its source",
		     producer, LLVM_VERSION_MAJOR);
	LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(data, size, "", false);
	LLVMModuleRef ir;
	if (lazy ? LLVMGetBitcodeModule2(buffer, &ir) : LLVMParseBitcode2(buffer, &ir))
		fail(COMPILER_MISUSED, "the input's bitcode is damaged");
	return ir;
}

void write_module_file(const char *path, const struct module *module)
{
	struct byte_writer out = { 0 };
	module_write(module, &out);
	if (out.failed)
		fail(COMPILER_REJECTED, "the compiler ran out of memory");
	write_file(path, out.data, out.size);
}

struct module make_module(LLVMModuleRef ir, enum module_type type)
{
	struct module module = { .type = type };
	if (type == MODULE_EXECUTABLE)
		make_executable(ir, &module);
	LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(ir);
	module.bitcode = LLVMGetBufferStart(bitcode);
	module.bitcode_bytes = LLVMGetBufferSize(bitcode);
	return module;
}
