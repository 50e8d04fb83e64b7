/* Machine code, linked into a shared object that names only the libraries it uses. */
#include "compiler/ir/extras.h"
#include "compiler/targets/target.h"
#include "compiler/toolchain.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <llvm-c/Object.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* libgcc has the conversions of half, for processors without them. */
static const char *const host_libraries[] = { "libc.so.6", "libm.so.6", "libgcc_s.so.1", "libsleef.so.3" };

#ifdef CROSS_LIBRARY_FOLDERS

/* A cross compiler cannot load the libraries to ask them, and leaves the choice to lld, which is slower. */
static void add_libraries(struct vec *args, LLVMMemoryBufferRef object)
{
	(void)object;
	vec_push(args, "--as-needed");
	vec_push(args, "--no-undefined");
	static char folders[] = CROSS_LIBRARY_FOLDERS;
	for (char *rest = folders; rest;)
		vec_push(args, format_text("-L%s", strsep(&rest, ":")));
	for (size_t i = 0; i < ARRAY_SIZE(host_libraries); i++)
		vec_push(args, format_text("-l:%s", host_libraries[i]));
}

#else

static const char *library_defining(const char *symbol)
{
	for (size_t i = 0; i < ARRAY_SIZE(host_libraries); i++) {
		void *library = dlopen(host_libraries[i], RTLD_LAZY);
		struct link_map *loaded;
		if (!library)
			fail(COMPILER_REJECTED, "the kernel needs a library that is not installed: %s",
			     dlerror());
		if (dlsym(library, symbol) && !dlinfo(library, RTLD_DI_LINKMAP, &loaded))
			return loaded->l_name;
	}
	fail(COMPILER_REJECTED, "the kernel needs '%s', which no host library defines", symbol);
}

static void add_libraries(struct vec *args, LLVMMemoryBufferRef object)
{
	char *message;
	LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &message);
	if (!binary)
		fail(COMPILER_REJECTED, "%s", message);
	LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(binary);
	LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
	for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol); LLVMMoveToNextSymbol(symbol)) {
		LLVMMoveToContainingSection(section, symbol);
		const char *name = LLVMGetSymbolName(symbol);
		if (!LLVMObjectFileIsSectionIteratorAtEnd(binary, section) || !*name ||
		    !strcmp(name, "_GLOBAL_OFFSET_TABLE_"))
			continue;
		const char *library = library_defining(name);
		if (!vec_contains(args, library))
			vec_push(args, library);
	}
}

#endif

void write_shared_object(LLVMModuleRef ir, const struct target *target, struct shortcuts shortcuts,
                         const char *path)
{
	if (shortcuts.skips_strength_reduction)
		set_llvm_option("disable-lsr", "true");
	if (shortcuts.skips_block_passes) {
		set_llvm_option("disable-machine-licm", "true");
		set_llvm_option("disable-block-placement", "true");
	}
	LLVMMemoryBufferRef object;
	char *message;
	if (LLVMTargetMachineEmitToMemoryBuffer(target->machine, ir, LLVMObjectFile, &message, &object))
		fail(COMPILER_REJECTED, "%s", message);

	/* Given a name, lld would write a temporary file beside it, which /dev/fd does not allow. */
	int input = memfd_create("kernel.o", 0), output = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
	if (input < 0 || output < 0 || dup2(output, STDOUT_FILENO) < 0)
		fail(COMPILER_MISUSED, "cannot write %s: %s", path, strerror(errno));
	const char *input_path = format_text("/proc/self/fd/%d", input);
	write_file(input_path, LLVMGetBufferStart(object), LLVMGetBufferSize(object));

	static const char *const options[] = { "ld.lld", "-shared",   "--threads=1",    "--eh-frame-hdr",
		                               "-znow",  "-znorelro", "--no-rosegment", "--build-id",
		                               "-o",     "-" };
	struct vec args = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		vec_push(&args, options[i]);
	vec_push(&args, input_path);
	add_libraries(&args, object);
	if (!run_lld((const char *const *)args.items, args.count))
		fail(COMPILER_REJECTED, "cannot link the kernel's machine code");
}
