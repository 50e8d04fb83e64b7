/* The names and the source types of conversions to T. */
#pragma once

#include "type.h"

#define CONVERT(suffix) JOIN3(convert_, T, suffix)

#define EACH_INTEGER(X) X(char) X(uchar) X(short) X(ushort) X(int) X(uint) X(long) X(ulong)

#define IS_SIGNED(type) ((type) - 1 < 0)
#define LARGEST(type) ((type)(ULONG_MAX >> (64 - 8 * sizeof(type) + IS_SIGNED(type))))
