/*
 * Gives each pointer the object that it came from, and its offset there. These are integers beside the
 * pointer, so the tests of most private accesses fold away, and the variables still dissolve into registers.
 *
 *   before:  %q = getelementptr float, ptr %p, i64 %i
 *   after:   the same, and %q.offset = %p.offset + 4 * %i
 *
 * A pointer that comes from memory or from an integer has lost its past. It gets the object nearest to it.
 */
#include "compiler/check/checker.h"
#include "compiler/frontend/frontend.h"
#include "compiler/lower/lower.h"

LLVMTypeRef provenance_type(unsigned part)
{
	return (LLVMTypeRef[]){ LLVMInt32Type(), LLVMInt64Type(), LLVMInt64Type(), LLVMInt32Type(),
		                pointer_type(SPACE_PRIVATE) }[part];
}

static struct provenance fixed_object(unsigned object, int64_t size, uint32_t flags)
{
	return (struct provenance){ .object = const_i32(object),
		                    .offset = const_i64(0),
		                    .size = const_i64(size),
		                    .flags = const_i32(flags),
		                    .shadow = LLVMConstNull(pointer_type(SPACE_PRIVATE)) };
}

static struct provenance nowhere(void)
{
	return fixed_object(OBJECT_NOWHERE, 0, 0);
}

/* In the middle, so that it may be indexed either way. */
static struct provenance foreign(void)
{
	struct provenance place = fixed_object(OBJECT_FOREIGN, INT64_MAX, 0);
	place.offset = const_i64(INT64_C(1) << 62);
	return place;
}

static LLVMValueRef table_field(struct checker *c, LLVMValueRef object, LLVMTypeRef type, size_t offset)
{
	int64_t known = 0;
	LLVMValueRef entry = c->launch;
	if (!is_const_int(object, &known))
		entry = build_offset(c->b, entry,
		                     LLVMBuildMul(c->b, build_adapted(c->b, object, LLVMInt64Type()),
		                                  const_i64(sizeof(struct check_object)), ""));
	return build_fixed_load(c->b, type, entry,
	                        offsetof(struct check_state, table) + known * sizeof(struct check_object) +
	                                offset);
}

#define FIELD(object, type, name) table_field(c, object, type, offsetof(struct check_object, name))

static struct provenance from_table(struct checker *c, LLVMValueRef object)
{
	return (struct provenance){ .object = object,
		                    .offset = const_i64(0),
		                    .size = FIELD(object, LLVMInt64Type(), size),
		                    .flags = FIELD(object, LLVMInt32Type(), flags),
		                    .shadow = FIELD(object, pointer_type(SPACE_PRIVATE), shadow) };
}

static uint32_t local_flags(const struct checker *c)
{
	return (c->follows_values ? OBJECT_HAS_SHADOW : 0) |
	       (has_flag(c->kernel, VARIANT_CHECKS_RACES) ? OBJECT_IS_WATCHED : 0);
}

struct provenance argument_provenance(struct checker *c, unsigned index)
{
	const struct kernel_arg_info *arg = &c->kernel->info->args[index];
	if (arg->kind == KERNEL_ARG_VALUE || arg->kind == KERNEL_ARG_SAMPLER)
		return fixed_object(OBJECT_FIRST_ARGUMENT + index, arg->size, 0);
	struct provenance place = from_table(c, const_i32(OBJECT_FIRST_ARGUMENT + index));
	if (arg->kind == KERNEL_ARG_LOCAL)
		place.flags = const_i32(local_flags(c));
	else if (has_flag(c->kernel, VARIANT_HUGE)) /* As it is whenever an argument points into an object. */
		place.offset = FIELD(place.object, LLVMInt64Type(), start);
	return place;
}

/* It is declared to read no memory, so that a pointer which all lanes share is looked up once. */
static LLVMValueRef locator(LLVMModuleRef ir)
{
	LLVMTypeRef params[] = { pointer_type(SPACE_PRIVATE), LLVMInt64Type() };
	LLVMTypeRef type = LLVMFunctionType(LLVMInt32Type(), params, ARRAY_SIZE(params), false);
	LLVMValueRef function = declare_function(ir, "chronocl.locate", type), args[ARRAY_SIZE(params)];
	if (!LLVMIsDeclaration(function))
		return function;
	static const char *const attributes[] = { "noinline", "memory", "willreturn" };
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		add_attribute(function, LLVMAttributeFunctionIndex, attributes[i], 0);
	add_frame_attributes(function);
	LLVMGetParams(function, args);
	LLVMBuilderRef builder = builder_in(LLVMAppendBasicBlock(function, ""));
	LLVMValueRef locate =
		build_fixed_load(builder, params[0], args[0], offsetof(struct check_state, locate));
	LLVMBuildRet(builder, LLVMBuildCall2(builder, type, locate, args, ARRAY_SIZE(args), ""));
	return function;
}

static struct provenance locate(struct checker *c, LLVMValueRef pointer)
{
	if (declared_space(pointer) == SPACE_PRIVATE)
		return foreign();
	c->checks->locates = true;
	LLVMValueRef address = LLVMBuildPtrToInt(c->b, pointer, LLVMInt64Type(), "");
	struct provenance place = from_table(
		c, build_call(c->b, locator(c->kernel->ir), (LLVMValueRef[]){ c->launch, address }));
	place.offset = LLVMBuildSub(c->b, address, FIELD(place.object, LLVMInt64Type(), address), "");
	return place;
}

static struct provenance advance(struct checker *c, LLVMValueRef gep)
{
	struct provenance place = provenance_of(c, LLVMGetOperand(gep, 0));
	LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
	for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
		LLVMValueRef index = LLVMGetOperand(gep, i), step;
		if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
			unsigned member = LLVMConstIntGetZExtValue(index);
			step = const_i64(LLVMOffsetOfElement(data_layout(), type, member));
			type = LLVMStructGetTypeAtIndex(type, member);
		} else {
			type = i > 1 ? LLVMGetElementType(type) : type;
			step = LLVMBuildMul(c->b, LLVMBuildIntCast2(c->b, index, LLVMInt64Type(), true, ""),
			                    const_i64(allocated_size(type)), "");
		}
		place.offset = LLVMIsNull(place.offset) ? step : LLVMBuildAdd(c->b, place.offset, step, "");
	}
	return place;
}

/* The front end has gathered these in one block, and left only their offsets. */
static struct provenance program_variable(struct checker *c, uint64_t offset)
{
	const struct vec *variables = &c->checks->variables;
	for (unsigned object = variables->count; object--;) {
		const struct check_variable *variable = variables->items[object];
		if (variable->space != VARIABLE_GLOBAL || variable->offset > offset)
			continue;
		struct provenance place = from_table(c, const_i32(object));
		place.offset = const_i64(offset - variable->offset);
		return place;
	}
	return foreign();
}

static struct provenance of_global(struct checker *c, LLVMValueRef global)
{
	const unsigned *object = map_get(&c->checks->of_globals, global);
	if (!object)
		return program_variable(c, 0);
	const struct check_variable *variable = c->checks->variables.items[*object];
	bool is_local = variable->space == VARIABLE_LOCAL;
	struct provenance place =
		fixed_object(*object, variable->size, is_local ? local_flags(c) : OBJECT_IS_CONSTANT);
	if (is_local)
		place.shadow = FIELD(place.object, pointer_type(SPACE_PRIVATE), shadow);
	return place;
}

static struct provenance of_constant(struct checker *c, LLVMValueRef constant)
{
	if (LLVMIsAGlobalVariable(constant))
		return of_global(c, constant);
	if (!LLVMIsAConstantExpr(constant))
		return nowhere();
	LLVMValueRef base = LLVMGetOperand(constant, 0);
	int64_t offset;
	switch (LLVMGetConstOpcode(constant)) {
	case LLVMGetElementPtr:
		if (LLVMIsAGlobalVariable(base) && LLVMIsDeclaration(base) &&
		    LLVMGetGEPSourceElementType(constant) == LLVMInt8Type() &&
		    is_const_int(LLVMGetOperand(constant, 1), &offset))
			return program_variable(c, offset);
		return advance(c, constant);
	case LLVMIntToPtr: return locate(c, constant);
	default: return provenance_of(c, base);
	}
}

static struct provenance of_variable(struct checker *c, LLVMValueRef variable)
{
	unsigned object = *(const unsigned *)map_get(&c->variables, variable);
	uint64_t size = ((const struct check_variable *)c->checks->variables.items[object])->size;
	struct provenance place =
		fixed_object(object, size, OBJECT_IS_PRIVATE | (c->follows_values ? OBJECT_HAS_SHADOW : 0));
	if (c->follows_values) {
		place.shadow = LLVMBuildAlloca(c->b, LLVMArrayType2(LLVMInt8Type(), size), "");
		LLVMSetAlignment(place.shadow, LLVMGetAlignment(variable));
	}
	return place;
}

struct provenance provenance_of(struct checker *c, LLVMValueRef pointer)
{
	const struct provenance *known = map_get(&c->provenances, pointer);
	if (known)
		return *known;
	LLVMBuilderRef builder = c->b;
	c->b = builder_before(c->anchor);
	set_provenance(c, pointer,
	               LLVMIsAAllocaInst(pointer) ? of_variable(c, pointer) : of_constant(c, pointer));
	LLVMDisposeBuilder(c->b);
	c->b = builder;
	return provenance_of(c, pointer);
}

void set_provenance(struct checker *c, LLVMValueRef pointer, struct provenance provenance)
{
	map_put(&c->provenances, pointer, COPY(provenance));
}

static struct provenance choose(struct checker *c, LLVMValueRef condition, struct provenance yes,
                                struct provenance no)
{
	for (unsigned i = 0; i < c->provenance_parts; i++)
		if (yes.parts[i] != no.parts[i])
			yes.parts[i] = LLVMBuildSelect(c->b, condition, yes.parts[i], no.parts[i], "");
	return yes;
}

static struct provenance of_instruction(struct checker *c, LLVMValueRef pointer)
{
	switch (opcode_of(pointer)) {
	case LLVMGetElementPtr: return advance(c, pointer);
	case LLVMAddrSpaceCast:
	case LLVMBitCast:
	case LLVMFreeze: return provenance_of(c, LLVMGetOperand(pointer, 0));
	case LLVMSelect:
		return choose(c, LLVMGetOperand(pointer, 0), provenance_of(c, LLVMGetOperand(pointer, 1)),
		              provenance_of(c, LLVMGetOperand(pointer, 2)));
	case LLVMCall:
		if (starts_with(callee_name(pointer), "__to_"))
			return choose(c, LLVMBuildIsNull(c->b, pointer, ""), nowhere(),
			              provenance_of(c, LLVMGetOperand(pointer, 0)));
		/* The other builtins give only events and samplers. */
		return starts_with(callee_name(pointer), UNSET_SYMBOL) ? nowhere() : foreign();
	default: return locate(c, pointer);
	}
}

void trace_pointer(struct checker *c, LLVMValueRef instruction)
{
	set_provenance(c, instruction, of_instruction(c, instruction));
}

LLVMValueRef has_object_flag(struct checker *c, const struct provenance *provenance, enum object_flag flag)
{
	return LLVMBuildIsNotNull(c->b, LLVMBuildAnd(c->b, provenance->flags, const_i32(flag), ""), "");
}
