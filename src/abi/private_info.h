/*
 * What the library and the compiler tell the chronocl tool beyond the OpenCL API. Any release may change it.
 */
#pragma once

/* A clGetPlatformInfo query: a line "DRIVER: reason; advice" for each device that is missing. */
#define PLATFORM_MISSING_DEVICES 0x7c4a0001

/*
 * `chronocl-cc build`, given these after the build options, prints the types of one kernel's arguments on
 * standard output: a JSON array with one of the following for each. A pointer stands for what it points to.
 *
 *   { "name": "uint", "bytes": 4 }                     a number, or an enum
 *   { "bytes": 16, "count": 3, "of": TYPE }            a vector, or an array with its dimensions multiplied
 *   { "bytes": 8, "members": [ { "name": "x", "offset": 0, "type": TYPE }... ] }   of a union, the first
 *   { "name": "image2d_t", "access": "ui" }            as read_imageui; "f" and "i" too, or "" if unknown
 *   { "name": "sampler_t" }
 *   null                                               anything else, and what passes MAX_DESCRIBED_BYTES
 */
#define PRINT_TYPES_ATTRIBUTE "chronocl-print-types"
#define PRINT_TYPES_OPTIONS "-debug-info-kind=standalone", "-dwarf-version=4", "-default-function-attr"
/* The last option is this, followed by the kernel's name. */
#define PRINT_TYPES_OF PRINT_TYPES_ATTRIBUTE "="

enum { MAX_DESCRIBED_BYTES = 1 << 20 };
