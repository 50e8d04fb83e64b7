#include "check/findings/kinds.h"

#include <string.h>

const struct kind_description finding_kinds[FINDING_KINDS] = {
	[FINDING_OUT_OF_BOUNDS] = { "out-of-bounds",
	                            "An access outside the object that its pointer came from" },
	[FINDING_MISALIGNED] = { "misaligned", "An access at an offset that its type does not allow" },
	[FINDING_READ_ONLY] = { "read-only", "A write to a read-only object, or a read of a write-only one" },
	[FINDING_RACE] = { "race", "Accesses by two work-items, at least one writing, that nothing orders" },
	[FINDING_DIVERGENT_BARRIER] = { "divergent-barrier", "A barrier, collective or async copy that not "
	                                                     "all work-items reach alike" },
	[FINDING_UNINITIALISED] = { "uninitialised", "A use of memory that nothing wrote" },
	[FINDING_MISSING_DEPENDENCY] = { "missing-dependency", "Commands that touch the same bytes, at least "
	                                                       "one writing, and that nothing orders" },
	[FINDING_API_ERROR] = { "api-error", "An OpenCL call that failed" },
	[FINDING_LEAK] = { "leak", "An OpenCL object that was never released" },
	[FINDING_TIMEOUT] = { "timeout", "A launch that did not end in time" },
	[FINDING_UNCHECKED] = { "unchecked", "Work that could not be checked" },
};

enum finding_kind find_kind(const char *name, unsigned length)
{
	static const char american[] = "uninitialized";
	if (length == strlen(american) && !strncmp(name, american, length))
		return FINDING_UNINITIALISED;
	enum finding_kind kind = 0;
	while (kind < FINDING_KINDS && (length != strlen(finding_kinds[kind].name) ||
	                                strncmp(name, finding_kinds[kind].name, length) != 0))
		kind++;
	return kind;
}

const char *choose_kinds(const char *list, struct kind_choice *choice)
{
	static const char separators[] = ", ";
	const uint32_t all = (1u << CHOSEN_KINDS) - 1, minor = 1u << FINDING_API_ERROR | 1u << FINDING_LEAK;
	*choice = (struct kind_choice){ 1u << FINDING_TIMEOUT | 1u << FINDING_UNCHECKED,
		                        1u << FINDING_TIMEOUT };
	for (const char *word = list + strspn(list, separators); *word;) {
		unsigned length = strcspn(word, separators);
		enum finding_kind kind = find_kind(word, length);
		bool is_all = (length == 1 && *word == '1') || (length == 3 && !strncmp(word, "all", 3));
		if (!is_all && kind >= CHOSEN_KINDS)
			return word;
		choice->reported |= is_all ? all : 1u << kind;
		choice->failing |= is_all ? all & ~minor : 1u << kind;
		word += length + strspn(word + length, separators);
	}
	return choice->reported & all ? NULL : list;
}
