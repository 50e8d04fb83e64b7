/*
 * OpenCL takes a program's source as text, and never learns its file. Code scanning needs one, so the line's
 * text is looked for in the project. It counts if one file has it under the same number, or else if it is
 * there once.
 */
#include "abi/compiler.h"
#include "cli/check/findings.h"
#include "cli/output.h"
#include "util/file.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_ENTRIES = 100000, LARGEST_FILE = 4 << 20, SHORTEST_TEXT = 6 };

struct search {
	struct frame *frame;
	char *text;
	/* Under any number, and under the same. */
	struct {
		unsigned count, line;
		const char *path;
	} found[2];
};

static void search_file(struct findings *findings, struct search *search, const char *path,
                        const char *contents)
{
	unsigned line = 1;
	for (const char *at = contents, *match;
	     search->found[1].count < 2 && (match = strstr(at, search->text)); at = match + 1) {
		for (; (at = memchr(at, '\n', match - at)); at++)
			line++;
		for (int same = 0; same <= (line == search->frame->line); same++) {
			if (search->found[same].count++)
				continue;
			search->found[same].line = line;
			search->found[same].path = findings_keep(findings, format_text("%s", path));
		}
	}
}

static void search_folder(struct findings *findings, struct search *searches, size_t count)
{
	FTS *tree = fts_open((char *[]){ ".", NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
	FTSENT *entry;
	for (unsigned seen = 0; tree && seen < MOST_ENTRIES && (entry = fts_read(tree)); seen++) {
		struct blob file;
		if (entry->fts_level && entry->fts_name[0] == '.')
			fts_set(tree, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_F && entry->fts_statp->st_size <= LARGEST_FILE &&
		         !fnmatch("*.@(cl|clh|ocl|opencl|c|cc|cpp|cxx|h|hpp|py|rs|jl|java|cs|go)",
		                  entry->fts_name, FNM_EXTMATCH) &&
		         file_read_path(entry->fts_path, &file)) {
			for (size_t i = 0; i < count; i++)
				search_file(findings, &searches[i], entry->fts_path + strlen("./"),
				            file.data);
			free(file.data);
		}
	}
	if (tree)
		fts_close(tree);
}

void find_source_files(struct findings *findings)
{
	static const char blanks[] = " \t\r";
	struct search *searches = NULL;
	size_t count = 0;
	for_each_frame(frame, findings) {
		const char *text = frame->text + strspn(frame->text, blanks);
		int length = strlen(text);
		while (length && strchr(blanks, text[length - 1]))
			length--;
		if (!strcmp(frame->file, COMPILER_SOURCE_NAME) && length >= SHORTEST_TEXT)
			*APPEND(searches, count) =
				(struct search){ .frame = frame, .text = format_text("%.*s", length, text) };
	}
	if (count)
		search_folder(findings, searches, count);
	for (struct search *search = searches; search < searches + count; search++) {
		int same = search->found[1].count == 1;
		if (search->found[same].count == 1) {
			search->frame->file = search->found[same].path;
			search->frame->line = search->found[same].line;
		}
		free(search->text);
	}
	free(searches);
}
