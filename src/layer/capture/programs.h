/* Remembers how each program was built, since no query tells all of that. */
#pragma once

#include "layer/capture/capture.h"

/* Saves what the program was built from, and adds its members to the manifest. False after capture_fail(). */
bool save_program(cl_program program, struct byte_writer *manifest);
