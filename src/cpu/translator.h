/* llvm-spirv, the program that turns SPIR-V into LLVM bitcode. */
#pragma once

#include "build/tool.h"

/* Chooses the packaged one, or else the newest whose bitcode our LLVM can read. Called once, as the device
 * starts. False if there is none. */
bool translator_find(void);

/* `prepared` is what chronocl-cc made of `original`. A failure leaves a message in the log, and no stack
 * dump. */
cl_int translator_run(struct span original, struct span prepared, struct blob *bitcode,
                      struct build_log *log);
