#include "compiler/analysis/objects.h"

#include "compiler/ir/extras.h"

static LLVMOpcode operation_of(LLVMValueRef value)
{
	return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : opcode_of(value);
}

unsigned find_objects(LLVMValueRef pointer, LLVMValueRef objects[MOST_OBJECTS])
{
	/* A search for each access along a chain of pointers would otherwise take quadratic time. */
	enum { MOST_STEPS = 256 };
	LLVMValueRef joins[MOST_STEPS], pending[MOST_STEPS] = { pointer };
	unsigned join_count = 0, pending_count = 1, steps = 0, object_count = 0;
	while (pending_count) {
		LLVMValueRef value = pending[--pending_count];
		for (; operation_of(value) == LLVMGetElementPtr || operation_of(value) == LLVMAddrSpaceCast;
		     value = LLVMGetOperand(value, 0))
			if (++steps >= MOST_STEPS)
				return 0;
		bool is_join = LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
		LLVMValueRef *found = is_join ? joins : objects;
		unsigned *count = is_join ? &join_count : &object_count, at = 0;
		while (at < *count && found[at] != value)
			at++;
		if (at < *count)
			continue;
		if (*count == (is_join ? MOST_STEPS : MOST_OBJECTS))
			return 0;
		found[(*count)++] = value;
		for (int i = LLVMIsASelectInst(value) != NULL; is_join && i < LLVMGetNumOperands(value);
		     i++) {
			if (++steps >= MOST_STEPS)
				return 0;
			pending[pending_count++] = LLVMGetOperand(value, i);
		}
	}
	return object_count;
}

LLVMValueRef underlying_object(LLVMValueRef pointer)
{
	LLVMValueRef objects[MOST_OBJECTS];
	return find_objects(pointer, objects) == 1 ? objects[0] : pointer;
}

enum address_space pointer_space(LLVMValueRef pointer)
{
	if (declared_space(pointer) != SPACE_GENERIC)
		return declared_space(pointer);
	LLVMValueRef object = underlying_object(pointer);
	return item_param_of(object) == ITEM_LOCAL_ARGS ? SPACE_LOCAL : declared_space(object);
}

bool is_private(LLVMValueRef pointer)
{
	return LLVMIsAAllocaInst(underlying_object(pointer));
}

bool is_in_scratch(LLVMValueRef pointer)
{
	return pointer_space(pointer) == SPACE_LOCAL || is_private(pointer);
}

/* The pointer that a load's address is a constant away from, or NULL if the value is no load. */
static LLVMValueRef loaded_from(LLVMValueRef load, int64_t *offset)
{
	*offset = 0;
	if (!LLVMIsALoadInst(load))
		return NULL;
	LLVMValueRef pointer = address_of(load);
	bool has_offset = is_byte_offset(pointer) && is_const_int(LLVMGetOperand(pointer, 1), offset);
	return has_offset ? LLVMGetOperand(pointer, 0) : pointer;
}

static const struct kernel_arg_info *argument_read_by(const struct kernel *kernel, LLVMValueRef load)
{
	int64_t offset;
	LLVMValueRef block = loaded_from(load, &offset);
	for (uint32_t i = 0; block && item_param_of(block) == ITEM_ARGS && i < kernel->info->arg_count; i++) {
		const struct kernel_arg_info *arg = &kernel->info->args[i];
		if (arg->offset == offset && arg->size)
			return arg->kind == KERNEL_ARG_VALUE ? NULL : arg;
	}
	return NULL;
}

const struct kernel_arg_info *source_argument(const struct kernel *kernel, LLVMValueRef object)
{
	if (opcode_of(object) == LLVMIntToPtr)
		object = LLVMGetOperand(object, 0);
	const struct kernel_arg_info *arg = argument_read_by(kernel, object);
	LLVMValueRef descriptor = loaded_from(object, &(int64_t){ 0 });
	if (arg || !descriptor)
		return arg;
	arg = argument_read_by(kernel, descriptor);
	return arg && arg->kind == KERNEL_ARG_IMAGE ? arg : NULL;
}

static bool is_variable(LLVMValueRef object)
{
	return LLVMIsAAllocaInst(object) || LLVMIsAGlobalVariable(object);
}

bool may_share_object(const struct kernel *kernel, LLVMValueRef a, LLVMValueRef b)
{
	enum address_space space_a = pointer_space(a), space_b = pointer_space(b);
	if (space_a != SPACE_GENERIC && space_b != SPACE_GENERIC &&
	    (space_a == SPACE_LOCAL) != (space_b == SPACE_LOCAL))
		return false;
	a = underlying_object(a);
	b = underlying_object(b);
	if (is_variable(a) && is_variable(b))
		return a == b;
	const struct kernel_arg_info *arg_a = source_argument(kernel, a), *arg_b = source_argument(kernel, b);
	return !arg_a || !arg_b || arg_a == arg_b || has_flag(kernel, VARIANT_OVERLAPPING);
}

static bool is_small_in_every_call(const struct kernel *kernel, LLVMValueRef parameter, struct map *known)
{
	bool *answer = map_get(known, parameter);
	if (answer)
		return *answer;
	map_put(known, parameter, answer = NEW(bool, 1));
	for_each_use(use, LLVMGetParamParent(parameter))
		if (!stays_in_small_object(
			    kernel, LLVMGetOperand(LLVMGetUser(use), argument_number(parameter)), known))
			return false;
	return *answer = true;
}

/* The runtime has checked the sizes of the arguments and the program's variables, and of nothing else. */
static bool is_small_object(const struct kernel *kernel, LLVMValueRef object, struct map *known)
{
	if (is_variable(object) || LLVMIsAConstantPointerNull(object) || LLVMIsUndef(object) ||
	    declared_space(object) == SPACE_LOCAL || item_param_of(object) == ITEM_LOCAL_ARGS)
		return true;
	if (LLVMIsAArgument(object))
		return item_param_of(object) == ITEM_PARAMS && is_small_in_every_call(kernel, object, known);
	LLVMValueRef holder = loaded_from(object, &(int64_t){ 0 });
	return !has_flag(kernel, VARIANT_HUGE) &&
	       (source_argument(kernel, object) || (holder && item_param_of(holder) == ITEM_LAUNCH));
}

bool stays_in_small_object(const struct kernel *kernel, LLVMValueRef pointer, struct map *known)
{
	if (declared_space(pointer) == SPACE_LOCAL)
		return true;
	LLVMValueRef objects[MOST_OBJECTS];
	unsigned count = find_objects(pointer, objects);
	/* Beside another object, null stands for none. By itself it is the base of an absolute address. */
	if (count == 1 && LLVMIsAConstantPointerNull(objects[0]))
		return false;
	for (unsigned i = 0; i < count; i++)
		if (!is_small_object(kernel, objects[i], known))
			return false;
	return count;
}

uint64_t private_size(LLVMValueRef variable)
{
	return align_up(allocated_size(LLVMGetAllocatedType(variable)),
	                max_u64(LLVMGetAlignment(variable), 8));
}

uint64_t private_bytes(LLVMModuleRef ir)
{
	uint64_t bytes = 0;
	for_each_item_instruction(variable, ir)
		if (LLVMIsAAllocaInst(variable) && !has_marker(variable, SHARED_TABLE_MARKER))
			bytes += private_size(variable);
	return bytes;
}

uint64_t local_size_of(LLVMValueRef variable)
{
	return align_up(max_u64(allocated_size(LLVMGlobalGetValueType(variable)), 1), KERNEL_ALIGNMENT);
}

uint64_t local_bytes(LLVMModuleRef ir)
{
	uint64_t bytes = 0;
	for_each_global(variable, ir)
		if (declared_space(variable) == SPACE_LOCAL)
			bytes += local_size_of(variable);
	return bytes;
}
