/*
 * Atomic functions. An order or a scope is kept where a weaker one is cheaper, and is otherwise taken as the
 * strongest: a store need not be sequential, a relaxed minimum or maximum need not write at all, and a
 * relaxed addition that the host cannot see may be put off.
 */
#include "type.h"

/* The front end takes spir64 for a target without lock-free atomics. The real target has them. */
#pragma clang diagnostic ignored "-Watomic-alignment"

#define SEQ_CST __ATOMIC_SEQ_CST
#define UNWRAP(...) __VA_ARGS__

/* The three forms of a C11 function: plain, with an order, and with a scope too. */
#define C11_FUNCTION(Result, name, parameters, ...)                                  \
	BUILTIN Result name##_explicit(UNWRAP parameters, UNUSED memory_order order, \
	                               UNUSED memory_scope scope)                    \
	{                                                                            \
		__VA_ARGS__;                                                         \
	}                                                                            \
	BUILTIN Result name##_explicit(UNWRAP parameters, UNUSED memory_order order) \
	{                                                                            \
		UNUSED const memory_scope scope = memory_scope_device;               \
		__VA_ARGS__;                                                         \
	}                                                                            \
	BUILTIN Result name(UNWRAP parameters)                                       \
	{                                                                            \
		UNUSED const memory_order order = memory_order_seq_cst;              \
		UNUSED const memory_scope scope = memory_scope_device;               \
		__VA_ARGS__;                                                         \
	}

HELPER void store(T *p, T value, memory_order order)
{
	if (order == memory_order_seq_cst)
		__atomic_store_n((U *)p, bits_of(value), SEQ_CST);
	else
		__atomic_store_n((U *)p, bits_of(value), __ATOMIC_RELEASE);
}

HELPER T exchange(T *p, T value)
{
	return from_bits(__atomic_exchange_n((U *)p, bits_of(value), SEQ_CST));
}

/* Returns the old value. */
HELPER T compare_and_swap(T *p, T expected, T desired)
{
	return from_bits(__sync_val_compare_and_swap((U *)p, bits_of(expected), bits_of(desired)));
}

HELPER bool compare_exchange(T *p, T *expected, T desired)
{
	T wanted = *expected, found = compare_and_swap(p, wanted, desired);
	if (bits_of(found) == bits_of(wanted))
		return true;
	*expected = found;
	return false;
}

BUILTIN void atomic_init(T *p, T value)
{
	*p = value;
}

C11_FUNCTION(T, atomic_load, (T * p), return from_bits(__atomic_load_n((U *)p, SEQ_CST)))
C11_FUNCTION(void, atomic_store, (T * p, T value), store(p, value, order))
C11_FUNCTION(T, atomic_exchange, (T * p, T value), return exchange(p, value))

#define COMPARE_EXCHANGE(name, ...)                                    \
	BUILTIN bool name(T *p, T *expected, T desired, ##__VA_ARGS__) \
	{                                                              \
		return compare_exchange(p, expected, desired);         \
	}
#define COMPARE_EXCHANGE_FORMS(name)                                                                \
	COMPARE_EXCHANGE(name)                                                                      \
	COMPARE_EXCHANGE(name##_explicit, UNUSED memory_order success, UNUSED memory_order failure) \
	COMPARE_EXCHANGE(name##_explicit, UNUSED memory_order success, UNUSED memory_order failure, \
	                 UNUSED memory_scope scope)
COMPARE_EXCHANGE_FORMS(atomic_compare_exchange_strong)
COMPARE_EXCHANGE_FORMS(atomic_compare_exchange_weak)

/* OpenCL C 1.x names each function twice: atom_ in its extensions and atomic_ in its core. */
#define OLD_FUNCTION(name, parameters, result) \
	BUILTIN T atom_##name parameters       \
	{                                      \
		return result;                 \
	}                                      \
	BUILTIN T atomic_##name parameters     \
	{                                      \
		return result;                 \
	}

OLD_FUNCTION(xchg, (T * p, T value), exchange(p, value))

#if T_IS_REAL

#define ARITHMETIC(operation)                                                                \
	C11_FUNCTION(T, atomic_fetch_##operation, (T * p, T value),                          \
	             return order == memory_order_relaxed                                    \
	                            ? __atomic_fetch_##operation(p, value, __ATOMIC_RELAXED) \
	                            : __atomic_fetch_##operation(p, value, SEQ_CST))
ARITHMETIC(add)
ARITHMETIC(sub)
ARITHMETIC(min)
ARITHMETIC(max)

#else

OLD_FUNCTION(cmpxchg, (T * p, T expected, T desired), compare_and_swap(p, expected, desired))

/* OpenCL C 1.x orders nothing, but its programs count on the compiler to move no access past an atomic. */
HELPER T add_in_place(T *p, T value)
{
	__atomic_signal_fence(SEQ_CST);
	T old = __atomic_fetch_add(p, value, __ATOMIC_RELAXED);
	__atomic_signal_fence(SEQ_CST);
	return old;
}

HELPER T fetch_add(T *p, T value, memory_order order, memory_scope scope)
{
	return order == memory_order_relaxed && scope != memory_scope_all_devices
	               ? __atomic_fetch_add(p, value, __ATOMIC_RELAXED)
	               : __atomic_fetch_add(p, value, SEQ_CST);
}

OLD_FUNCTION(inc, (T * p), add_in_place(p, 1))
OLD_FUNCTION(dec, (T * p), add_in_place(p, -1))
OLD_FUNCTION(add, (T * p, T value), add_in_place(p, value))
OLD_FUNCTION(sub, (T * p, T value), add_in_place(p, -(U)value))

#define SUMS(Operand)                                                                                       \
	C11_FUNCTION(T, atomic_fetch_add, (T * p, Operand value), return fetch_add(p, value, order, scope)) \
	C11_FUNCTION(T, atomic_fetch_sub, (T * p, Operand value),                                           \
	             return fetch_add(p, -(U)value, order, scope))
SUMS(T)

#define BITWISE(operation)                                                                       \
	OLD_FUNCTION(operation, (T * p, T value), __atomic_fetch_##operation(p, value, SEQ_CST)) \
	C11_FUNCTION(T, atomic_fetch_##operation, (T * p, T value),                              \
	             return __atomic_fetch_##operation(p, value, SEQ_CST))
BITWISE(and)
BITWISE(or)
BITWISE(xor)

#define EXTREME(operation)                                                                                \
	OLD_FUNCTION(operation, (T * p, T value), __atomic_fetch_##operation(p, value, __ATOMIC_RELAXED)) \
	C11_FUNCTION(T, atomic_fetch_##operation, (T * p, T value),                                       \
	             return order == memory_order_relaxed ? atomic_##operation(p, value)                  \
	                                                  : __atomic_fetch_##operation(p, value, SEQ_CST))
EXTREME(min)
EXTREME(max)

#endif

#if BITS == 64 && !T_IS_REAL && !T_IS_SIGNED_INTEGER
/* An atomic_uintptr_t moves by a ptrdiff_t. */
SUMS(ptrdiff_t)
#endif

#if BITS == 32 && T_IS_SIGNED_INTEGER
C11_FUNCTION(bool, atomic_flag_test_and_set, (int *flag), return exchange(flag, 1))
C11_FUNCTION(void, atomic_flag_clear, (int *flag), store(flag, 0, order))
#endif
