#include "counters/perf_names.h"

#include "util/library.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_HEX_DIGITS = 16 };

#if __has_include(<perfmon/pfmlib_perf_event.h>)
#include <perfmon/pfmlib_perf_event.h>

static struct {
	bool tried, ready;
	LIBRARY_FUNCTION(pfm_initialize);
	LIBRARY_FUNCTION(pfm_get_os_event_encoding);
	LIBRARY_FUNCTION(pfm_get_event_info);
} pfm;

static bool load_pfm(void)
{
	if (pfm.tried)
		return pfm.ready;
	pfm.tried = true;
	void *library = library_open("libpfm.so.4");
	pfm.ready = library && LIBRARY_BIND(pfm, library, pfm_initialize) &&
	            LIBRARY_BIND(pfm, library, pfm_get_os_event_encoding) &&
	            LIBRARY_BIND(pfm, library, pfm_get_event_info) && pfm.pfm_initialize() == PFM_SUCCESS;
	return pfm.ready;
}

static bool ask_pfm(const char *name, struct perf_code *code, const char **description)
{
	/* libpfm4 would take a list, and encode only its first event. */
	if (!name[0] || strchr(name, ',') || strlen(name) >= PERF_NAME_MAX_BYTES || !load_pfm())
		return false;

	struct perf_event_attr attr = { .size = sizeof attr };
	pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof encoding };
	pfm_event_info_t info = { .size = sizeof info };
	if (pfm.pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) != PFM_SUCCESS ||
	    pfm.pfm_get_event_info(encoding.idx, PFM_OS_PERF_EVENT, &info) != PFM_SUCCESS)
		return false;
	*description = info.desc ? info.desc : "";
	*code = (struct perf_code){
		.type = attr.type,
		.skips_user_space = attr.exclude_user,
		.includes_kernel = !attr.exclude_kernel,
		.config = attr.config,
		.config1 = attr.config1,
		.config2 = attr.config2,
	};
	return true;
}
#else
#include <linux/perf_event.h>

#define ask_pfm(name, code, description) false
#endif

static bool parse_raw(const char *name, struct perf_code *code)
{
	const char *digits = name[0] == 'r' ? name + 1 : !strncmp(name, "0x", 2) ? name + 2 : "";
	size_t length = strspn(digits, "0123456789abcdefABCDEF");
	if (!length || length > MAX_HEX_DIGITS || digits[length])
		return false;
	*code = (struct perf_code){ PERF_TYPE_RAW, .config = strtoull(digits, NULL, 16) };
	return true;
}

bool perf_code_from_name(const char *name, struct perf_code *code, const char **description)
{
	*description = "A raw hardware event, in user space";
	return parse_raw(name, code) || ask_pfm(name, code, description);
}
