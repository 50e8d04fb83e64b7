#include "util/word_list.h"

#include "util/macros.h"

#include <string.h>

#define SEPARATORS ", "

bool word_list_next(struct word_list *list)
{
	if (!list->rest)
		return false;
	const char *start = list->rest + strspn(list->rest, SEPARATORS);
	size_t length = strcspn(start, SEPARATORS);
	*(char *)mempcpy(list->word, start, min_u64(length, sizeof list->word - 1)) = '\0';
	list->rest = start + length;
	return length;
}

bool word_list_has(const char *list, const char *word)
{
	for (struct word_list each = { .rest = list }; word_list_next(&each);)
		if (!strcmp(each.word, word))
			return true;
	return false;
}
