#include "compiler/toolchain.h"

#include <clang/AST/Attr.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <lld/Common/Driver.h>
#include <llvm-c/Core.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

LLD_HAS_DRIVER(elf)

namespace
{
#if LLVM_VERSION_MAJOR >= 21
using KernelAttribute = clang::DeviceKernelAttr;
#else
using KernelAttribute = clang::OpenCLKernelAttr;
#endif

void create_diagnostics(clang::CompilerInstance &clang, [[maybe_unused]] llvm::vfs::FileSystem &files)
{
#if LLVM_VERSION_MAJOR == 20 || LLVM_VERSION_MAJOR == 21
	clang.createDiagnostics(files);
#else
	clang.createDiagnostics();
#endif
}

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

// clang emits no kernel that is an inline definition, and no such function that may not be inlined.
struct InlineDefinitions : clang::ASTConsumer {
	bool HandleTopLevelDecl(clang::DeclGroupRef group) override
	{
		for (clang::Decl *declaration : group) {
			auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
			if (!function || !function->doesThisDeclarationHaveABody() ||
			    !function->isInlined() || !function->isExternallyVisible() ||
			    !(function->hasAttr<KernelAttribute>() ||
			      function->hasAttr<clang::NoInlineAttr>()))
				continue;
			function->setInlineSpecified(false);
			function->addAttr(clang::WeakAttr::CreateImplicit(function->getASTContext()));
		}
		return true;
	}
};

/*
 * Where a cast's operand names a variable, as in *(float4 *)&floats[i], clang gives the access the variable's
 * alignment. A unary plus hides the variable, and the access then has the alignment that its type demands.
 */
struct StrictCasts : clang::ASTConsumer {
	static void hide_variables(const clang::ASTContext &context, clang::Stmt *statement)
	{
		for (clang::Stmt *child : statement->children())
			if (child)
				hide_variables(context, child);
		auto *cast = llvm::dyn_cast<clang::ExplicitCastExpr>(statement);
		clang::Expr *operand = cast ? cast->getSubExpr() : nullptr;
		if (operand && cast->getType()->isPointerType() && operand->getType()->isPointerType() &&
		    operand->isPRValue())
			cast->setSubExpr(clang::UnaryOperator::Create(
				context, operand, clang::UO_Plus, operand->getType(), clang::VK_PRValue,
				clang::OK_Ordinary, operand->getExprLoc(), false, {}));
	}

	// A template's instances come by themselves.
	static void visit(clang::Decl *declaration)
	{
		auto *scope = llvm::dyn_cast<clang::DeclContext>(declaration);
		if (!scope || scope->isDependentContext())
			return;
		auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
		if (function && function->doesThisDeclarationHaveABody() && function->getBody())
			hide_variables(function->getASTContext(), function->getBody());
		llvm::for_each(scope->decls(), visit);
	}

	bool HandleTopLevelDecl(clang::DeclGroupRef group) override
	{
		llvm::for_each(group, visit);
		return true;
	}
};

struct Compilation : clang::EmitLLVMOnlyAction {
	llvm::ArrayRef<memory_file> headers;
	bool has_strict_casts;

	Compilation(llvm::ArrayRef<memory_file> headers, bool has_strict_casts)
	    : EmitLLVMOnlyAction(llvm::unwrap(LLVMGetGlobalContext())), headers(headers),
	      has_strict_casts(has_strict_casts)
	{
	}

	// No search path comes before the folder of the including file, but an alias does.
	bool BeginSourceFileAction(clang::CompilerInstance &clang) override
	{
		clang::HeaderSearch &search = clang.getPreprocessor().getHeaderSearchInfo();
		for (const memory_file &header : headers) {
			search.AddIncludeAlias("\"" + std::string(header.name) + "\"", header.path);
			search.AddIncludeAlias("<" + std::string(header.name) + ">", header.path);
		}
		return EmitLLVMOnlyAction::BeginSourceFileAction(clang);
	}

	std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &clang,
	                                                      llvm::StringRef file) override
	{
		std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
		consumers.push_back(std::make_unique<InlineDefinitions>());
		if (has_strict_casts)
			consumers.push_back(std::make_unique<StrictCasts>());
		consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(clang, file));
		return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
	}
};

// Never destroyed: the process is about to end, and taking the syntax tree apart is slow.
clang::CompilerInstance *instance;
} // namespace

LLVMModuleRef run_clang(const char *const *args, unsigned arg_count, const struct memory_file *source,
                        const struct memory_file *headers, unsigned header_count, bool has_strict_casts,
                        file_observer *observe, void *observer)
{
	auto *clang = instance = new clang::CompilerInstance;
	auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
	auto overlay = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
		llvm::makeIntrusiveRefCnt<ObservedFileSystem>(observe, observer));
	overlay->pushOverlay(memory);
	for (const memory_file &file : llvm::ArrayRef(headers, header_count))
		memory->addFile(file.path, 0,
		                llvm::MemoryBuffer::getMemBuffer({ file.data, file.size }, file.path));
#if LLVM_VERSION_MAJOR >= 22
	clang->setVirtualFileSystem(overlay);
#endif
	create_diagnostics(*clang, *overlay);
	if (!clang::CompilerInvocation::CreateFromArgs(clang->getInvocation(), { args, arg_count },
	                                               clang->getDiagnostics()))
		return nullptr;
	create_diagnostics(*clang, *overlay);
#if LLVM_VERSION_MAJOR >= 22
	clang->createFileManager();
#else
	clang->createFileManager(overlay);
#endif

	// The source is in no folder, so it cannot hide a file that has its name.
	clang::FrontendInputFile &input = clang->getFrontendOpts().Inputs[0];
	input = { llvm::MemoryBufferRef({ source->data, source->size }, source->name), input.getKind() };
	Compilation action({ headers, header_count }, has_strict_casts);
	return clang->ExecuteAction(action) ? llvm::wrap(action.takeModule().release()) : nullptr;
}

void visit_source_lines(line_observer *observe, void *observer)
{
	const clang::SourceManager &sources = instance->getSourceManager();
	llvm::SmallPtrSet<const char *, 16> seen;
	for (unsigned i = 1; i < sources.local_sloc_entry_size(); i++) {
		const clang::SrcMgr::SLocEntry &entry = sources.getLocalSLocEntry(i);
		if (!entry.isFile() || entry.getFile().getFileCharacteristic() != clang::SrcMgr::C_User)
			continue;
		auto start = clang::SourceLocation::getFromRawEncoding(entry.getOffset());
		llvm::StringRef text = sources.getBufferData(sources.getFileID(start)), rest = text;
		if (sources.isWrittenInBuiltinFile(start) || !seen.insert(text.begin()).second)
			continue;
		rest.consume_front("\xef\xbb\xbf");
		while (!rest.empty()) {
			llvm::StringRef line = rest.substr(0, rest.find_first_of("\r\n"));
			clang::PresumedLoc place =
				sources.getPresumedLoc(start.getLocWithOffset(rest.data() - text.data()));
			observe(observer, place.getFilename(), place.getLine(), line.data(), line.size());
			rest = rest.substr(line.size());
			rest = rest.substr(rest.starts_with("\r\n") ? 2 : 1);
		}
	}
}

char *demangle(const char *symbol)
{
	return llvm::itaniumDemangle(symbol);
}

bool run_lld(const char *const *args, unsigned arg_count)
{
	bool linked = lld::elf::link({ args, arg_count }, llvm::outs(), llvm::errs(), false, false);
	llvm::outs().flush();
	return linked;
}
