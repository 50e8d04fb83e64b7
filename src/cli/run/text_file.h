/* Reads users' files, which may be pipes. Failures say why. */
#pragma once

#include "util/file.h"

bool read_binary_file(const char *path, struct blob *contents);
/* Text as editors save it, in UTF-8 or UTF-16, with no byte order mark and only \n for line ends. Or NULL. */
char *read_text_file(const char *path);
