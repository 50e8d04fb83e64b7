#include "compiler/ir/extras.h"

#include <llvm-c/Core.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/StructuralHash.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

void analyse_blocks(LLVMValueRef function, struct block_facts *facts)
{
	llvm::Function &body = *llvm::unwrap<llvm::Function>(function);
	llvm::DominatorTree dominators(body);
	dominators.updateDFSNumbers();
	llvm::LoopInfo loops(dominators);
	for (llvm::BasicBlock &block : body) {
		const llvm::Loop *loop = loops.getLoopFor(&block),
				 *outer = loop ? loop->getParentLoop() : nullptr;
		const llvm::DomTreeNode *node = dominators.getNode(&block);
		*facts++ = { llvm::wrap(loop ? loop->getHeader() : nullptr),
			     llvm::wrap(loop ? loop->getLoopLatch() : nullptr),
			     llvm::wrap(outer ? outer->getHeader() : nullptr), node->getDFSNumIn(),
			     node->getDFSNumOut() };
	}
}

LLVMValueRef builder_position(LLVMBuilderRef builder)
{
	return llvm::wrap(&*llvm::unwrap(builder)->GetInsertPoint());
}

LLVMValueRef build_masked_load(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef address,
                               LLVMValueRef active)
{
	return llvm::wrap(llvm::unwrap(builder)->CreateMaskedLoad(llvm::unwrap(type), llvm::unwrap(address),
	                                                          llvm::Align(1), llvm::unwrap(active),
	                                                          llvm::unwrap(LLVMConstNull(type))));
}

void build_masked_store(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef address, LLVMValueRef active)
{
	llvm::unwrap(builder)->CreateMaskedStore(llvm::unwrap(value), llvm::unwrap(address), llvm::Align(1),
	                                         llvm::unwrap(active));
}

LLVMValueRef build_gather(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef addresses,
                          unsigned alignment, LLVMValueRef active)
{
	return llvm::wrap(llvm::unwrap(builder)->CreateMaskedGather(
		llvm::unwrap(type), llvm::unwrap(addresses), llvm::Align(alignment), llvm::unwrap(active),
		llvm::unwrap(LLVMConstNull(type))));
}

void build_scatter(LLVMBuilderRef builder, LLVMValueRef values, LLVMValueRef addresses, LLVMValueRef active)
{
	llvm::unwrap(builder)->CreateMaskedScatter(llvm::unwrap(values), llvm::unwrap(addresses),
	                                           llvm::Align(1), llvm::unwrap(active));
}

unsigned argument_number(LLVMValueRef argument)
{
	return llvm::unwrap<llvm::Argument>(argument)->getArgNo();
}

uint64_t possible_bits(LLVMValueRef instruction, unsigned operand)
{
	llvm::Instruction *user = llvm::unwrap<llvm::Instruction>(instruction);
	return llvm::computeKnownBits(user->getOperand(operand), user->getModule()->getDataLayout())
	        .getMaxValue()
	        .getLimitedValue();
}

bool is_same_operation(LLVMValueRef a, LLVMValueRef b)
{
	const auto *first = llvm::unwrap<llvm::Instruction>(a), *second = llvm::unwrap<llvm::Instruction>(b);
	return first->isSameOperationAs(second) && first->hasSameSubclassOptionalData(second);
}

void drop_poison_flags(LLVMValueRef instruction)
{
	llvm::unwrap<llvm::Instruction>(instruction)->dropPoisonGeneratingAnnotations();
}

void drop_rounding_flags(LLVMValueRef instruction)
{
	llvm::Instruction *operation = llvm::unwrap<llvm::Instruction>(instruction);
	llvm::FastMathFlags kept;
	kept.setNoNaNs(operation->hasNoNaNs());
	kept.setNoInfs(operation->hasNoInfs());
	operation->copyFastMathFlags(kept);
}

void remove_unreachable_blocks(LLVMModuleRef ir)
{
	for (llvm::Function &function : *llvm::unwrap(ir))
		if (!function.isDeclaration())
			llvm::EliminateUnreachableBlocks(function);
}

void erase_blocks(LLVMValueRef function)
{
	llvm::Function &body = *llvm::unwrap<llvm::Function>(function);
	for (llvm::BasicBlock &block : body)
		block.dropAllReferences();
	body.erase(body.begin(), body.end());
}

void move_body(LLVMValueRef from, LLVMValueRef to)
{
	llvm::Function *target = llvm::unwrap<llvm::Function>(to);
	target->splice(target->begin(), llvm::unwrap<llvm::Function>(from));
}

unsigned producer_of(const void *bitcode, size_t size)
{
	llvm::MemoryBufferRef buffer({ static_cast<const char *>(bitcode), size }, "");
	std::string producer = llvm::expectedToOptional(llvm::getBitcodeProducerString(buffer)).value_or("");
	llvm::StringRef rest = producer;
	unsigned release = 0;
	return rest.consume_front("LLVM") && !rest.consumeInteger(10, release) ? release : 0;
}

uint64_t fingerprint(LLVMModuleRef ir)
{
	return llvm::StructuralHash(*llvm::unwrap(ir), true);
}

void set_llvm_option(const char *name, const char *value)
{
	llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(name);
	if (option && value)
		option->addOccurrence(0, name, value);
	else if (option)
		option->reset();
}
