#include "check/findings/suppressions.h"

#include "util/file.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char *trim(char *text)
{
	text += strspn(text, BLANKS);
	for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
		*--end = '\0';
	return text;
}

/* Like strsep(), for any of the three line ends. */
static char *next_line(char **rest)
{
	char *line = *rest, *end = strpbrk(line, "\r\n");
	*rest = end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
	if (end)
		*end = '\0';
	return line;
}

/* Returns what is wrong with the line, or NULL. */
static const char *add_rule(struct suppressions *suppressions, char *line)
{
	char *mark = strchr(line, '#');
	while (mark && mark > line && !strchr(BLANKS, mark[-1]))
		mark = strchr(mark + 1, '#');
	if (mark)
		*mark = '\0';
	if (!*trim(line))
		return NULL;
	const char *name = trim(strsep(&line, ":"));
	if (!line || !*(line = trim(line)))
		return "is not a kind, a colon and a pattern";
	enum finding_kind kind = find_kind(name, strlen(name));
	if (kind == FINDING_KINDS && strcmp(name, "*") != 0)
		return "does not begin with a kind of finding, or with *";
	suppressions->rules[suppressions->count++] = (struct suppression){ kind, line };
	return NULL;
}

bool suppressions_load(struct suppressions *suppressions, const char *path, char *message, size_t room)
{
	struct blob file;
	*suppressions = (struct suppressions){ 0 };
	if (!file_read_path(path, &file)) {
		snprintf(message, room, "cannot read %s: %s", path,
		         errno == EINVAL ? "it is not a regular file" : strerrordesc_np(errno));
		return false;
	}
	char *rest = suppressions->text = file.data;
	/* No rule is shorter than this. */
	suppressions->rules = calloc(file.size / strlen("*:x") + 1, sizeof *suppressions->rules);
	const char *problem = !suppressions->rules ? "does not fit in memory"
	                      : strlen(rest) != file.size
	                              ? "is not UTF-8 text; it may have been saved as UTF-16"
	                              : NULL;
	if (!strncmp(rest, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		rest += strlen(BYTE_ORDER_MARK);
	unsigned number = 0;
	for (; !problem && rest; number++)
		problem = add_rule(suppressions, next_line(&rest));
	if (!problem)
		return true;
	if (number)
		snprintf(message, room, "line %u of %s %s", number, path, problem);
	else
		snprintf(message, room, "%s %s", path, problem);
	suppressions_free(suppressions);
	return false;
}

void suppressions_free(struct suppressions *suppressions)
{
	free(suppressions->text);
	free(suppressions->rules);
	*suppressions = (struct suppressions){ 0 };
}

static bool matches(const char *pattern, const char *name)
{
	return *name && !fnmatch(pattern, name, 0);
}

static bool matches_path(const char *pattern, const char *path)
{
	return matches(pattern, path) || matches(pattern, basename(path));
}

static bool matches_side(const char *pattern, const struct side *side)
{
	for (const struct frame *frame = side->frames; frame < side->frames + side->frame_count; frame++) {
		char place[PATH_MAX];
		snprintf(place, sizeof place, "%s:%u", frame->file, (unsigned)frame->line);
		if (matches(pattern, frame->function) || matches_path(pattern, frame->file) ||
		    matches_path(pattern, frame->module) || (frame->line && matches_path(pattern, place)))
			return true;
	}
	return false;
}

bool is_suppressed(const struct suppressions *suppressions, const struct finding *finding)
{
	for (size_t i = 0; i < suppressions->count; i++) {
		const struct suppression *rule = &suppressions->rules[i];
		if ((rule->kind == finding->kind || rule->kind == FINDING_KINDS) &&
		    (!strcmp(rule->pattern, "*") || matches(rule->pattern, finding->kernel) ||
		     matches(rule->pattern, finding->object) ||
		     matches_side(rule->pattern, &finding->sides[0]) ||
		     matches_side(rule->pattern, &finding->sides[1])))
			return true;
	}
	return false;
}
