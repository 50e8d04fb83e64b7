#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The process's MPI rank, from its launcher's variables. False outside MPI. */
bool find_rank(uint64_t *rank);
