/* Keeps the source's text in a module, since a program may have no files, or change them later. */
#include "compiler/frontend/frontend.h"
#include "util/bytes.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct collector {
	const char *main_path;
	struct vec passages;
	const char *file;
	unsigned first, next;
	struct byte_writer text;
};

static LLVMMetadataRef text_node(const char *text)
{
	return LLVMMDStringInContext2(LLVMGetGlobalContext(), text, strlen(text));
}

static void end_passage(struct collector *c)
{
	if (!c->file)
		return;
	if (c->text.failed)
		fail(COMPILER_REJECTED, "the compiler ran out of memory");
	const char *given =
		starts_with(c->file, HEADERS_FOLDER "/") ? c->file + sizeof HEADERS_FOLDER : c->file;
	LLVMMetadataRef parts[] = {
		[PASSAGE_PATH] = text_node(strcmp(c->file, COMPILER_SOURCE_NAME) ? c->file : c->main_path),
		[PASSAGE_NAME] = text_node(given),
		[PASSAGE_FIRST] = LLVMValueAsMetadata(const_i32(c->first)),
		[PASSAGE_TEXT] = LLVMMDStringInContext2(LLVMGetGlobalContext(), (const char *)c->text.data,
		                                        c->text.size),
	};
	vec_push(&c->passages, LLVMMDNodeInContext2(LLVMGetGlobalContext(), parts, ARRAY_SIZE(parts)));
	c->text.size = 0;
}

static void add_line(void *observer, const char *file, unsigned number, const char *text, size_t size)
{
	struct collector *c = observer;
	if (file != c->file || number != c->next) {
		end_passage(c);
		c->file = file;
		c->first = number;
	}
	c->next = number + 1;
	write_bytes(&c->text, text, size);
	write_bytes(&c->text, "\n", 1);
}

static void attach(LLVMModuleRef ir, struct collector c)
{
	end_passage(&c);
	LLVMMetadataRef list = LLVMMDNodeInContext2(LLVMGetGlobalContext(),
	                                            (LLVMMetadataRef *)c.passages.items, c.passages.count);
	for_each_function(function, ir)
		if (!LLVMIsDeclaration(function))
			LLVMGlobalSetMetadata(function,
			                      LLVMGetMDKindID(PASSAGES_METADATA, strlen(PASSAGES_METADATA)),
			                      list);
}

void attach_passages(LLVMModuleRef ir, const char *main_path)
{
	struct collector c = { .main_path = main_path };
	visit_source_lines(add_line, &c);
	attach(ir, c);
}

void attach_files(LLVMModuleRef ir, const struct vec *paths, file_observer *observe, void *observer)
{
	struct collector c = { .main_path = COMPILER_SOURCE_NAME };
	vec_for_each(const char *, path, paths) {
		struct stat status;
		if (stat(path, &status))
			observe(observer, path, NULL, 0);
		else if (S_ISREG(status.st_mode) && !access(path, R_OK)) {
			struct contents file = read_file(path);
			observe(observer, path, file.data, file.size);
			unsigned number = 1;
			for (const char *line = file.data, *end; *line; line = end + (*end != 0)) {
				end = line + strcspn(line, "\n");
				add_line(&c, path, number++, line, strcspn(line, "\r\n"));
			}
		}
	}
	attach(ir, c);
}
