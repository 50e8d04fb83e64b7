/* Finds the lines of a kernel's functions, with their text. */
#include "compiler/builtins/signature.h"
#include "compiler/frontend/frontend.h"
#include "compiler/lines/lines.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* Of the lines between two of a function's own, so many at most are kept for their text alone. */
enum { LONGEST_GAP = 200 };

static const void *number_key(unsigned number)
{
	return (const void *)(uintptr_t)(number + UINT64_C(1)); /* NOLINT(performance-no-int-to-ptr) */
}

static const char *without_dots(const char *path)
{
	while (starts_with(path, "./"))
		path += 2;
	return path;
}

static struct source_file *file_for(struct kernel_lines *lines, const char *path)
{
	path = without_dots(path);
	vec_for_each(struct source_file *, file, &lines->files)
		if (!strcmp(file->path, path))
			return file;
	struct source_file file = { .path = format_text("%s", path) };
	file.name = file.path;
	vec_push(&lines->files, COPY(file));
	return lines->files.items[lines->files.count - 1];
}

unsigned add_site(struct kernel_lines *lines, const struct source_line *line)
{
	vec_push(&lines->sites, line);
	return lines->sites.count - 1;
}

static struct source_line *add_line(struct kernel_lines *lines, struct source_file *file, unsigned number)
{
	struct source_line *line = NEW(struct source_line, 1);
	*line = (struct source_line){ .index = lines->lines.count, .number = number, .file = file };
	vec_push(&lines->lines, line);
	if (!lines->sites.count)
		add_site(lines, line);
	line->site = add_site(lines, line);
	if (!file)
		return line;
	map_put(&file->lines, number_key(number), line);
	const struct contents *text = map_get(&file->texts, number_key(number));
	line->text = text ? *text : line->text;
	return line;
}

static struct source_line *line_in(struct kernel_lines *lines, struct source_file *file, unsigned number)
{
	struct source_line *line = map_get(&file->lines, number_key(number));
	return line ? line : add_line(lines, file, number);
}

struct source_line *find_line(struct kernel_lines *lines, const char *path, unsigned number)
{
	return number ? line_in(lines, file_for(lines, path), number) : lines->lines.items[0];
}

/* Of an instruction or a function. */
static struct source_file *file_of(struct kernel_lines *lines, LLVMValueRef value)
{
	unsigned length;
	const char *path = LLVMGetDebugLocFilename(value, &length);
	return file_for(lines, length ? path : "");
}

struct source_line *line_of(struct kernel_lines *lines, LLVMValueRef instruction)
{
	unsigned number = LLVMGetDebugLocLine(instruction);
	return number ? line_in(lines, file_of(lines, instruction), number) : lines->lines.items[0];
}

static struct contents part_of(LLVMValueRef passage, enum passage_part part)
{
	unsigned size;
	const char *text = LLVMGetMDString(LLVMGetOperand(passage, part), &size);
	return (struct contents){ format_text("%.*s", (int)size, text), size };
}

static void read_passage(struct kernel_lines *lines, LLVMValueRef passage)
{
	struct source_file *file = file_for(lines, part_of(passage, PASSAGE_PATH).data);
	file->name = without_dots(part_of(passage, PASSAGE_NAME).data);
	unsigned size, number = LLVMConstIntGetZExtValue(LLVMGetOperand(passage, PASSAGE_FIRST));
	const char *text = LLVMGetMDString(LLVMGetOperand(passage, PASSAGE_TEXT), &size), *end = text + size;
	for (const char *stop; (stop = memchr(text, '\n', end - text)); text = stop + 1) {
		struct contents line = { text, stop - text };
		map_put(&file->texts, number_key(number++), COPY(line));
	}
}

static void read_passages(struct kernel_lines *lines, LLVMValueRef function, struct map *seen)
{
	LLVMValueRef list = global_metadata(function, PASSAGES_METADATA);
	if (list && map_add(seen, list))
		for (int passage = 0; passage < LLVMGetNumOperands(list); passage++)
			read_passage(lines, LLVMGetOperand(list, passage));
}

static void add_function(struct kernel_lines *lines, LLVMValueRef function)
{
	const char *name =
		format_text("%s", parse_signature(name_of(function) + strlen(PROGRAM_PREFIX)).name);
	struct source_file *file = file_of(lines, function);
	unsigned last = LLVMGetDebugLocLine(function);
	line_in(lines, file, last)->function = name;
	for_each_instruction(instruction, function) {
		if (!LLVMGetDebugLocLine(instruction))
			continue;
		struct source_line *line = line_of(lines, instruction);
		line->function = name;
		line->facts &= ~LINE_ONLY_DECLARES;
		if (line->file != file || line->number <= last)
			continue;
		for (unsigned n = last + 1; line->number - last < LONGEST_GAP && n < line->number; n++)
			line_in(lines, file, n)->function = name;
		last = line->number;
	}
}

struct kernel_lines *find_lines(const struct kernel *kernel)
{
	struct kernel_lines *lines = NEW(struct kernel_lines, 1);
	if (!kernel->subprogram) {
		add_line(lines, NULL, 0);
		return lines;
	}
	struct map seen = { 0 };
	for_each_function(function, kernel->ir)
		read_passages(lines, function, &seen);
	line_in(lines, file_of(lines, kernel->source), LLVMGetDebugLocLine(kernel->source))->facts =
		LINE_ONLY_DECLARES;
	for_each_function(function, kernel->ir)
		if (!LLVMIsDeclaration(function) && LLVMGetSubprogram(function))
			add_function(lines, function);
	return lines;
}

bool collect_lines(struct kernel *kernel)
{
	*kernel->lines = *find_lines(kernel);
	return false;
}
