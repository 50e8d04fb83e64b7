/*
 * From release 21 on, clang puts a kernel's body in a function of its own, which the kernel calls. This puts
 * it back, so that frames, lines and types are the program's, and modules from all releases link with each
 * other.
 */
#include "compiler/frontend/frontend.h"
#include "compiler/ir/extras.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#define BODY_PREFIX "__clang_ocl_kern_imp_"

static void rename_subprogram(LLVMMetadataRef subprogram, const char *name)
{
	enum { SUBPROGRAM_NAME = 2, SUBPROGRAM_LINKAGE_NAME };
	LLVMValueRef node = LLVMMetadataAsValue(LLVMGetGlobalContext(), subprogram);
	LLVMReplaceMDNodeOperandWith(node, SUBPROGRAM_NAME,
	                             LLVMMDStringInContext2(LLVMGetGlobalContext(), name, strlen(name)));
	LLVMReplaceMDNodeOperandWith(node, SUBPROGRAM_LINKAGE_NAME, NULL);
}

static void restore_body(LLVMValueRef kernel, LLVMValueRef body)
{
	erase_blocks(kernel);
	move_body(body, kernel);
	for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
		LLVMReplaceAllUsesWith(LLVMGetParam(body, i), LLVMGetParam(kernel, i));
	LLVMSetSubprogram(kernel, LLVMGetSubprogram(body));
	if (LLVMGetSubprogram(body))
		rename_subprogram(LLVMGetSubprogram(body), name_of(kernel));
}

void restore_kernel_bodies(LLVMModuleRef ir)
{
	for_each_function(body, ir) {
		if (!starts_with(name_of(body), BODY_PREFIX))
			continue;
		const char *name = format_text("%s", name_of(body) + strlen(BODY_PREFIX));
		LLVMValueRef kernel = LLVMGetNamedFunction(ir, name);
		if (!kernel) {
			set_name(body, name);
		} else if (LLVMGlobalGetValueType(kernel) == LLVMGlobalGetValueType(body)) {
			if (!LLVMIsDeclaration(body))
				restore_body(kernel, body);
			LLVMReplaceAllUsesWith(body, kernel);
			LLVMDeleteFunction(body);
		}
	}
}
