#include "compiler/toolchain.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <lld/Common/Driver.h>
#include <llvm-c/Core.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

LLD_HAS_DRIVER(elf)

namespace
{
struct ObservedFileSystem : llvm::vfs::ProxyFileSystem {
	file_observer *observe;
	void *observer;

	ObservedFileSystem(file_observer *observe, void *observer)
	    : ProxyFileSystem(llvm::vfs::getRealFileSystem()), observe(observe), observer(observer)
	{
	}

	llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override
	{
		auto result = ProxyFileSystem::status(path);
		if (!result)
			observe(observer, path.str().c_str(), nullptr, 0);
		return result;
	}

	llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override
	{
		// Observed before clang reads, so an edit in between can only make a cache entry miss.
		if (auto contents = getUnderlyingFS().getBufferForFile(path))
			observe(observer, path.str().c_str(), (*contents)->getBufferStart(),
			        (*contents)->getBufferSize());
		else
			status(path);
		return ProxyFileSystem::openFileForRead(path);
	}
};
} // namespace

LLVMModuleRef run_clang(const char *const *args, unsigned arg_count, const struct memory_file *files,
                        unsigned file_count, file_observer *observe, void *observer)
{
	// Never destroyed: the process is about to end, and taking the syntax tree apart is slow.
	static auto *clang = new clang::CompilerInstance;
	clang->createDiagnostics();
	if (!clang::CompilerInvocation::CreateFromArgs(clang->getInvocation(), { args, arg_count },
	                                               clang->getDiagnostics()))
		return nullptr;
	clang->createDiagnostics();

	auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
	auto overlay = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
		llvm::makeIntrusiveRefCnt<ObservedFileSystem>(observe, observer));
	overlay->pushOverlay(memory);
	for (const memory_file &file : llvm::ArrayRef(files, file_count))
		memory->addFile(file.path, 0,
		                llvm::MemoryBuffer::getMemBuffer({ file.data, file.size }, file.path));
	clang->createFileManager(overlay);

	clang::EmitLLVMOnlyAction action(llvm::unwrap(LLVMGetGlobalContext()));
	return clang->ExecuteAction(action) ? llvm::wrap(action.takeModule().release()) : nullptr;
}

bool run_lld(const char *const *args, unsigned arg_count)
{
	bool linked = lld::elf::link({ args, arg_count }, llvm::outs(), llvm::errs(), false, false);
	llvm::outs().flush();
	return linked;
}
