/* The tables from which the checker words its findings. */
#include "compiler/builtins/signature.h"
#include "compiler/check/checker.h"

#include <string.h>

enum { LONGEST_LINE = 400 };

unsigned add_text(struct kernel_checks *checks, const char *text)
{
	if (!checks->text.size)
		write_string(&checks->text, "");
	if (!text || !*text)
		return 0;
	unsigned offset = checks->text.size;
	write_string(&checks->text, text);
	return offset;
}

static unsigned text_for(struct kernel_checks *checks, const void *key, const char *text)
{
	if (!map_get(&checks->of_texts, key)) {
		unsigned offset = add_text(checks, text);
		map_put(&checks->of_texts, key, COPY(offset));
	}
	return *(const unsigned *)map_get(&checks->of_texts, key);
}

struct check_line describe_line(struct kernel_checks *checks, LLVMValueRef function, LLVMValueRef instruction)
{
	const struct source_line *line = line_of(checks->lines, instruction);
	const char *name = parse_signature(name_of(function) + strlen(PROGRAM_PREFIX)).name;
	struct check_line described = { .function = text_for(checks, function, name) };
	if (!line->file)
		return described;
	described.file = text_for(checks, line->file, line->file->name);
	described.number = line->number;
	described.text =
		text_for(checks, line,
	                 line->text.data ? format_text("%.*s", (int)min_u64(line->text.size, LONGEST_LINE),
	                                               line->text.data)
	                                 : NULL);
	return described;
}

unsigned add_variable(struct kernel_checks *checks, struct check_variable variable, const char *symbol)
{
	enum { LARGEST_GRANULE = 64 };
	variable.granule = LARGEST_GRANULE;
	vec_push(&checks->variables, COPY(variable));
	vec_push(&checks->symbols, symbol ? format_text("%s", symbol) : NULL);
	return checks->variables.count - 1;
}

unsigned add_check_site(struct checker *c, struct check_site site, const char *what)
{
	site.line = describe_line(c->checks, c->function, c->at);
	site.function = c->function_number;
	site.what = what ? text_for(c->checks, what, what) : 0;
	vec_push(&c->checks->sites, COPY(site));
	return c->checks->sites.count - 1;
}

struct check_site *site_of(const struct kernel *kernel, LLVMValueRef check)
{
	int64_t site;
	require(is_const_int(LLVMGetOperand(check, CHECK_SITE), &site));
	return kernel->checks->sites.items[site];
}

void note_local_offset(const struct kernel *kernel, LLVMValueRef variable, uint64_t offset)
{
	const struct kernel_checks *checks = kernel->checks;
	for (unsigned i = 0; i < checks->symbols.count; i++)
		if (checks->symbols.items[i] && !strcmp(checks->symbols.items[i], name_of(variable)))
			((struct check_variable *)checks->variables.items[i])->offset =
				SCRATCH_MARGIN + offset;
}

static LLVMValueRef add_table(const struct kernel *kernel, LLVMValueRef contents)
{
	LLVMValueRef table = add_constant(kernel->ir, "checks", contents, LLVMPrivateLinkage);
	LLVMSetAlignment(table, sizeof(uint64_t));
	return table;
}

static LLVMValueRef add_bytes(const struct kernel *kernel, const struct byte_writer *bytes)
{
	if (bytes->failed)
		fail(COMPILER_REJECTED, "the compiler ran out of memory");
	return add_table(kernel, LLVMConstString((const char *)bytes->data, bytes->size, true));
}

static LLVMValueRef add_records(const struct kernel *kernel, const struct vec *records, size_t size)
{
	struct byte_writer bytes = { 0 };
	vec_for_each(const void *, record, records)
		write_bytes(&bytes, record, size);
	return add_bytes(kernel, &bytes);
}

static LLVMValueRef add_addresses(const struct kernel *kernel)
{
	const struct vec *symbols = &kernel->checks->symbols;
	LLVMTypeRef type = pointer_type(SPACE_CONSTANT);
	if (!kernel->checks->locates)
		return LLVMConstNull(type);
	LLVMValueRef *addresses = NEW(LLVMValueRef, symbols->count);
	for (unsigned i = 0; i < symbols->count; i++) {
		LLVMValueRef global =
			symbols->items[i] ? LLVMGetNamedGlobal(kernel->ir, symbols->items[i]) : NULL;
		addresses[i] = global && LLVMTypeOf(global) == type ? global : LLVMConstNull(type);
	}
	return add_table(kernel, LLVMConstArray2(type, addresses, symbols->count));
}

LLVMValueRef describe_checks(const struct kernel *kernel)
{
	const struct kernel_checks *checks = kernel->checks;
	LLVMValueRef fields[] = {
		add_records(kernel, &checks->sites, sizeof(struct check_site)),
		add_records(kernel, &checks->calls, sizeof(struct check_call)),
		add_records(kernel, &checks->variables, sizeof(struct check_variable)),
		add_bytes(kernel, &checks->text),
		add_addresses(kernel),
		const_i64(checks->sites.count),
		const_i64(checks->calls.count),
		const_i64(checks->variables.count),
		const_i64(SCRATCH_MARGIN + kernel->scratch.local_bytes),
	};
	_Static_assert(sizeof(struct check_program) == 72, "fields lists every member, in order");
	return add_table(kernel, LLVMConstStruct(fields, ARRAY_SIZE(fields), false));
}
