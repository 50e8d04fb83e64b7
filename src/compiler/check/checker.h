/* Between the files that add the checks to the program's own functions, before anything is optimised. */
#pragma once

#include "compiler/check/check.h"
#include "compiler/ir/extras.h"
#include "compiler/ir/shuffles.h"
#include "compiler/lines/lines.h"
#include "util/bytes.h"

/* What becomes the struct check_program. */
struct kernel_checks {
	struct kernel_lines *lines;
	struct vec sites, calls, variables;
	struct vec symbols;    /* By object: the name of its global, or NULL. */
	struct map of_globals; /* To the number of their object. */
	struct map of_texts;   /* From a line or a function to its texts. */
	struct byte_writer text;
	bool locates;     /* It asks which object an address is in. */
	bool may_release; /* It has a fence, or an atomic that can order other accesses. */
};

/* Where a pointer came from. The shadow is that of the object's first byte. */
struct provenance {
	union {
		struct {
			LLVMValueRef object, offset, size, flags, shadow;
		};
		LLVMValueRef parts[5];
	};
};

/* The state of one function. */
struct checker {
	const struct kernel *kernel;
	struct kernel_checks *checks;
	bool follows_values;
	unsigned provenance_parts; /* The shadow counts only if values are followed. */

	LLVMValueRef function, context;
	unsigned function_number;
	LLVMValueRef anchor; /* What the whole function needs goes before this. */
	LLVMValueRef launch;
	struct map provenances, origins;
	struct map variables; /* Allocas and the calls of UNSET_SYMBOL, to the number of their object. */

	LLVMValueRef at; /* The program's instruction that is being checked. */
	LLVMBuilderRef b;
};

/* description.c */
unsigned add_text(struct kernel_checks *checks, const char *text);
/* Of an instruction, or of a function itself. */
struct check_line describe_line(struct kernel_checks *checks, LLVMValueRef function,
                                LLVMValueRef instruction);
unsigned add_variable(struct kernel_checks *checks, struct check_variable variable, const char *symbol);
/* At c->at. */
unsigned add_check_site(struct checker *c, struct check_site site, const char *what);

/* hooks.c. An operand that the site has no use for is NULL. */
struct operands {
	LLVMValueRef object, offset, value;
};

void build_check(struct checker *c, LLVMValueRef when, unsigned site, struct operands operands);

/* branches.c: the builder is before an instruction. It goes into a block that runs if the condition holds. */
struct branch {
	LLVMBasicBlockRef skipped; /* From here control comes if it does not. NULL if it always does. */
	LLVMValueRef next;         /* The instruction that follows. */
	LLVMValueRef jump;         /* Ends the conditional code. */
};

struct branch begin_branch(struct checker *c, LLVMValueRef condition, LLVMValueRef next);
void mark_unlikely(LLVMValueRef branch, unsigned successor);
/* What a value of the conditional code is afterwards. */
LLVMValueRef branch_result(const struct branch *branch, LLVMValueRef value, LLVMValueRef otherwise);
void move_builder(struct checker *c, LLVMValueRef before);

/* variables.c: a call of this stands for the value of a variable that has not been given one. */
#define UNSET_SYMBOL "chronocl.unset"
void describe_globals(const struct kernel *kernel);
/* Makes values of the variables that can be, and fills in the map from the rest to their objects. */
void prepare_variables(const struct kernel *kernel, struct map *objects);
/* Marks all of a private variable as unwritten, where its life begins. */
void reset_variable(struct checker *c, LLVMValueRef variable);

/* provenance.c */
LLVMTypeRef provenance_type(unsigned part);
struct provenance provenance_of(struct checker *c, LLVMValueRef pointer);
void set_provenance(struct checker *c, LLVMValueRef pointer, struct provenance provenance);
struct provenance argument_provenance(struct checker *c, unsigned index);
/* For an instruction that gives a pointer and is no phi. The builder is after it. */
void trace_pointer(struct checker *c, LLVMValueRef instruction);
LLVMValueRef has_object_flag(struct checker *c, const struct provenance *provenance, enum object_flag flag);

/* origins.c: a value's origin is an i32 for each component, which is 0 unless that is uninitialised. */
enum { ORIGIN_KEPT = 1 }; /* Of a component that is read only to be written back. */
LLVMTypeRef origin_type(LLVMTypeRef type);
LLVMValueRef origin_of(struct checker *c, LLVMValueRef value);
void set_origin(struct checker *c, LLVMValueRef value, LLVMValueRef origin);
LLVMValueRef build_origin(struct checker *c, unsigned site, LLVMValueRef object);
/* For an instruction that only computes. */
void follow_value(struct checker *c, LLVMValueRef instruction);
/* `how` completes "An uninitialised value ...". */
void check_use(struct checker *c, LLVMValueRef when, LLVMValueRef origin, const char *how);
void check_use_of(struct checker *c, LLVMValueRef value, const char *how);

/* accesses.c */
struct access {
	LLVMValueRef pointer;
	struct provenance place;
	uint32_t flags; /* enum site_flag */
	/* It takes `count` components of `unit` bytes, or else `bytes`. */
	unsigned unit, count, alignment;
	LLVMValueRef bytes;
	bool is_floating;
	LLVMValueRef stored;   /* The value, or NULL if it is not at hand. */
	LLVMValueRef ordering; /* Of an atomic. */
	const char *builtin;

	unsigned fault_site; /* Set by begin_guard(). */
	LLVMValueRef passes;
};

struct access describe_access(struct checker *c, LLVMValueRef pointer, uint32_t flags, LLVMTypeRef type);
/* c->at runs only if all the accesses pass. The builder is left just before it. */
struct branch begin_guard(struct checker *c, struct access *accesses, unsigned count);
/* Gives c->at's users `otherwise` if it was skipped, and returns what they now use. `origin` may be NULL. */
LLVMValueRef end_guard(struct checker *c, const struct branch *guard, LLVMValueRef origin,
                       LLVMValueRef otherwise);
void watch_access(struct checker *c, const struct access *access);
LLVMValueRef read_shadow(struct checker *c, const struct access *access);
void write_shadow(struct checker *c, const struct access *access, LLVMValueRef origin);
/* These check c->at, which makes the access and nothing else. */
void check_read(struct checker *c, struct access access);
void check_write(struct checker *c, struct access access);
enum atomic_kind { ATOMIC_LOAD, ATOMIC_STORE, ATOMIC_EXCHANGE, ATOMIC_UPDATE };
/* `expected` is where a C11 compare-and-exchange keeps its old value, or NULL. */
void check_atomic(struct checker *c, struct access access, enum atomic_kind kind, LLVMValueRef expected);
/* For a load, a store or an atomic instruction. */
void check_instruction_access(struct checker *c);
/* Where the pointer goes, its accesses cannot be traced to it. */
void let_escape(struct checker *c, LLVMValueRef pointer);

/* copies.c */
void check_memory_intrinsic(struct checker *c);
struct signature;
void check_async_copy(struct checker *c, const struct signature *signature);

/* builtins.c: for a call of anything that the program does not define. */
void check_builtin(struct checker *c);
bool may_release(LLVMValueRef instruction);
