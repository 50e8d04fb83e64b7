#include "compiler/ir/debug_variables.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

bool describes_variables(LLVMValueRef function)
{
	const DISubprogram *subprogram = unwrap<Function>(function)->getSubprogram();
	return subprogram && subprogram->getUnit()->getEmissionKind() == DICompileUnit::FullDebug;
}

void describe_through(LLVMValueRef parameter, LLVMValueRef home)
{
	auto *base = unwrap<Argument>(parameter);
	const DataLayout &layout = base->getParent()->getParent()->getDataLayout();
	for (Instruction &instruction : instructions(base->getParent()))
		for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
			Value *address = record.isDbgDeclare() ? record.getAddress() : nullptr;
			APInt offset(64, 0);
			if (!address || !address->getType()->isPointerTy() ||
			    address->stripAndAccumulateConstantOffsets(layout, offset, true) != base)
				continue;
			record.replaceVariableLocationOp(address, unwrap(home));
			record.setExpression(DIExpression::prepend(DIExpression::get(base->getContext(), {}),
			                                           DIExpression::DerefBefore,
			                                           offset.getSExtValue()));
		}
}

namespace
{
void declare(Function *function, Value *address, StringRef name, DIType *type)
{
	DISubprogram *scope = function->getSubprogram();
	DIBuilder builder(*function->getParent());
#if LLVM_VERSION_MAJOR >= 20
	auto end = function->getEntryBlock().getTerminator()->getIterator();
#else
	auto *end = function->getEntryBlock().getTerminator();
#endif
	builder.insertDeclare(
		address, builder.createAutoVariable(scope, name, scope->getFile(), scope->getLine(), type),
		builder.createExpression(),
		DILocation::get(function->getContext(), scope->getLine(), 0, scope), end);
}
} // namespace

void describe_moved_global(LLVMValueRef function, LLVMValueRef global, LLVMValueRef address)
{
	SmallVector<DIGlobalVariableExpression *, 1> described;
	unwrap<GlobalVariable>(global)->getDebugInfo(described);
	DISubprogram *scope = unwrap<Function>(function)->getSubprogram();
	for (const DIGlobalVariableExpression *expression : described) {
		const DIGlobalVariable *variable = expression->getVariable();
		if (!scope || variable->getScope() != scope)
			continue;
		declare(unwrap<Function>(function), unwrap(address), variable->getName(),
		        variable->getType());
		/* Or else a debugger would find it twice, once with no place. */
		SmallVector<Metadata *> others;
		for (DIGlobalVariableExpression *other : scope->getUnit()->getGlobalVariables())
			if (other != expression)
				others.push_back(other);
		scope->getUnit()->replaceGlobalVariables(MDTuple::get(scope->getContext(), others));
	}
}

void describe_triples(LLVMValueRef alloca, const char *name, const char *const *members, unsigned count)
{
	constexpr uint64_t bits = uint64_t(3) * 64;
	Function *function = unwrap<AllocaInst>(alloca)->getFunction();
	DIBuilder builder(*function->getParent());
	DIType *triple = builder.createArrayType(
		bits, 64, builder.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned),
		builder.getOrCreateArray(builder.getOrCreateSubrange(0, 3)));
	SmallVector<Metadata *> fields;
	for (unsigned i = 0; i < count; i++)
		fields.push_back(builder.createMemberType(nullptr, members[i], nullptr, 0, bits, 64, i * bits,
		                                          DINode::FlagZero, triple));
	declare(function, unwrap(alloca), name,
	        builder.createStructType(nullptr, name, nullptr, 0, count * bits, 64, DINode::FlagZero,
	                                 nullptr, builder.getOrCreateArray(fields)));
}
