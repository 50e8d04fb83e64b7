/* Reads users' files, which may be pipes. Failures say why. */
#pragma once

#include "util/file.h"

bool read_binary_file(const char *path, struct blob *contents);
/* Takes UTF-8, or UTF-16 with a byte order mark. Gives UTF-8 with no mark and \n for line ends, or NULL. */
char *read_text_file(const char *path);
