#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "cli/run/sampler.h"

#include "cli/command.h"
#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

enum setting { FILTER, ADDRESSING, COORDINATES, SETTINGS };

static const struct mode {
	const char *name;
	enum setting setting;
	cl_uint value;
} known_modes[] = {
	{ "nearest", FILTER, CL_FILTER_NEAREST },
	{ "linear", FILTER, CL_FILTER_LINEAR },
	{ "clamp-to-edge", ADDRESSING, CL_ADDRESS_CLAMP_TO_EDGE },
	{ "clamp", ADDRESSING, CL_ADDRESS_CLAMP },
	{ "repeat", ADDRESSING, CL_ADDRESS_REPEAT },
	{ "mirrored-repeat", ADDRESSING, CL_ADDRESS_MIRRORED_REPEAT },
	{ "none", ADDRESSING, CL_ADDRESS_NONE },
	{ "unnormalized", COORDINATES, CL_FALSE },
	{ "normalized", COORDINATES, CL_TRUE },
};

static bool choose_mode(const struct mode *chosen[SETTINGS], const char *name, const char *word)
{
	struct suggestion suggestion = { .wanted = word };
	for (const struct mode *mode = known_modes; mode < known_modes + ARRAY_SIZE(known_modes); mode++) {
		suggestion_offer(&suggestion, mode->name);
		if (strcmp(mode->name, word) != 0)
			continue;
		if (chosen[mode->setting])
			return fail("%s cannot be both %s and %s", name, chosen[mode->setting]->name, word);
		chosen[mode->setting] = mode;
		return true;
	}
	const char *hint = suggestion_hint(&suggestion, "");
	return fail("%s: '%s' is no mode of a sampler%s", name, word,
	            *hint ? hint : ", as in linear,repeat,normalized");
}

cl_sampler sampler_create(cl_context context, const char *name, const char *modes)
{
	const struct mode *chosen[SETTINGS] = { 0 };
	char *copy = modes ? format_text("%s", modes) : NULL, *rest = copy;
	bool ok = true;
	for (char *word; ok && (word = strsep(&rest, ","));)
		ok = choose_mode(chosen, name, word);
	free(copy);
	cl_addressing_mode addressing =
		chosen[ADDRESSING] ? chosen[ADDRESSING]->value : CL_ADDRESS_CLAMP_TO_EDGE;
	bool is_normalized = chosen[COORDINATES] && chosen[COORDINATES]->value;
	if (ok && !is_normalized &&
	    (addressing == CL_ADDRESS_REPEAT || addressing == CL_ADDRESS_MIRRORED_REPEAT))
		ok = fail("%s: OpenCL repeats only normalized coordinates; add ',normalized'", name);
	if (!ok)
		return NULL;
	cl_filter_mode filter = chosen[FILTER] ? chosen[FILTER]->value : CL_FILTER_NEAREST;
	cl_int error;
	/* A driver for OpenCL 1.2 has no other call. */
	cl_sampler sampler = clCreateSampler(context, is_normalized, addressing, filter, &error);
	return succeeded(error, "create a sampler") ? sampler : NULL;
}
