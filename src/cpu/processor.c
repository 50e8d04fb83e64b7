#include "cpu/processor.h"

#ifdef __x86_64__

#include "util/process.h"

#include <sys/platform/x86.h>

unsigned processor_vector_bytes(void)
{
	/* Every processor with these has VL too, whose bit the C library's macro shifts into the sign. */
	if (CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ))
		return 64;
	return CPU_FEATURE_ACTIVE(AVX2) ? 32 : 16;
}

bool processor_has_byte_dots(void)
{
	return CPU_FEATURE_ACTIVE(AVX512_VNNI) || CPU_FEATURE_ACTIVE(AVX_VNNI);
}

/* Valgrind's processor lacks AVX-512 and more, but the compiler runs outside it, on the real one. */
const char *processor_target(void)
{
	if (!running_on_valgrind())
		return NULL;
	if (CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA))
		return "avx2";
	return CPU_FEATURE_ACTIVE(SSE4_2) ? "sse4.2" : "sse2";
}

/* From the C library's copy, because a virtual machine traps each CPUID instruction. */
void processor_add_to_key(struct digest *key)
{
	const struct cpuid_feature *first = __x86_get_cpuid_feature_leaf(CPUID_INDEX_1);
	const unsigned *family_and_model = &first->cpuid_array[cpuid_register_index_eax];
	digest_add(key, family_and_model, sizeof *family_and_model);
	for (unsigned leaf = CPUID_INDEX_1; leaf <= CPUID_INDEX_7_ECX_1; leaf++)
		digest_add(key, __x86_get_cpuid_feature_leaf(leaf)->active_array, sizeof first->active_array);
}

void processor_drain_stores(void)
{
	__builtin_ia32_sfence();
}

#else

#include <sys/auxv.h>

/* What the compiler's armv8.2 uses. Servers have had it since Neoverse N1. */
static bool is_extended(void)
{
	const unsigned long needed = HWCAP_ATOMICS | HWCAP_FPHP | HWCAP_ASIMDHP | HWCAP_ASIMDDP;
	return (getauxval(AT_HWCAP) & needed) == needed;
}

unsigned processor_vector_bytes(void)
{
	return 16;
}

bool processor_has_byte_dots(void)
{
	return is_extended();
}

const char *processor_target(void)
{
	return is_extended() ? "armv8.2" : "armv8.0";
}

/* The target's name says it all. */
void processor_add_to_key(struct digest *key)
{
	(void)key;
}

void processor_drain_stores(void)
{
}

#endif
