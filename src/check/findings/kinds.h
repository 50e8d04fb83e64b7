/* What the checker looks for, and the variables that tell it so. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CHECK_VARIABLE "CHRONOCL_CHECK"
#define CHECK_KERNELS_VARIABLE "CHRONOCL_CHECK_KERNELS"
#define CHECK_SUPPRESSIONS_VARIABLE "CHRONOCL_CHECK_SUPPRESSIONS"
#define CHECK_TIMEOUT_VARIABLE "CHRONOCL_CHECK_TIMEOUT"
/* The tool's own: the file to append findings to, and whether to print them all the same. */
#define CHECK_LOG_VARIABLE "CHRONOCL_CHECK_LOG"
#define CHECK_ECHO_VARIABLE "CHRONOCL_CHECK_ECHO"

enum finding_kind {
	FINDING_OUT_OF_BOUNDS,
	FINDING_MISALIGNED,
	FINDING_READ_ONLY,
	FINDING_RACE,
	FINDING_DIVERGENT_BARRIER,
	FINDING_UNINITIALISED,
	FINDING_MISSING_DEPENDENCY,
	FINDING_API_ERROR,
	FINDING_LEAK,
	CHOSEN_KINDS, /* The rest are always reported. */
	FINDING_TIMEOUT = CHOSEN_KINDS,
	FINDING_UNCHECKED, /* No fault of the program's: something was beyond the checker. */
	FINDING_KINDS,
};

extern const struct kind_description {
	const char *name, *summary;
} finding_kinds[FINDING_KINDS];

/* A bit for each kind. */
struct kind_choice {
	uint32_t reported, failing;
};

/* FINDING_KINDS if there is none of that name. */
enum finding_kind find_kind(const char *name, unsigned length);
/* Takes "1" or a list of names. Gives NULL, or else the first word that is neither. */
const char *choose_kinds(const char *list, struct kind_choice *choice);
