/* The vector unit's rounding, subnormal and exception state. <fenv.h> is ten times slower, for x87's sake. */
#pragma once

#include <stdint.h>

#if defined(__x86_64__)

enum { FLOAT_MODE_DEFAULT = 0x1f80 };
#define FLOAT_MODE_FLAGS UINT64_C(0x3f) /* Exceptions that have happened. */

static inline uint64_t float_mode_get(void)
{
	return __builtin_ia32_stmxcsr();
}

static inline void float_mode_set(uint64_t mode)
{
	__builtin_ia32_ldmxcsr(mode);
}

#elif defined(__aarch64__)

enum { FLOAT_MODE_DEFAULT = 0 };
#define FLOAT_MODE_FLAGS (UINT64_MAX << 32)

static inline uint64_t float_mode_get(void)
{
	uint64_t control, status;
	__asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(status));
	return control | status << 32;
}

static inline void float_mode_set(uint64_t mode)
{
	__asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" : : "r"(mode & UINT32_MAX), "r"(mode >> 32));
}

#else
#error "unsupported processor"
#endif
