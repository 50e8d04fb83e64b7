/* cl_khr_integer_dot_product. Four products of bytes cannot overflow a word, so only the last sum saturates.
 */
#include "base.h"

/* chronocl-cc does these a register at a time. The letters say whether each operand's bytes are signed. */
uint __chronocl_dot_uu(uint, uint) __attribute__((const));
uint __chronocl_dot_us(uint, uint) __attribute__((const));
uint __chronocl_dot_ss(uint, uint) __attribute__((const));
#define __chronocl_dot_su(a, b) __chronocl_dot_us(b, a)

#define DOTS(signs, Result, A, B)                                                                \
	BUILTIN Result dot_4x8packed_##signs##_##Result(uint a, uint b)                          \
	{                                                                                        \
		return __chronocl_dot_##signs(a, b);                                             \
	}                                                                                        \
	BUILTIN Result dot_acc_sat_4x8packed_##signs##_##Result(uint a, uint b, Result sum)      \
	{                                                                                        \
		return __builtin_elementwise_add_sat((Result)__chronocl_dot_##signs(a, b), sum); \
	}                                                                                        \
	BUILTIN Result dot(A a, B b)                                                             \
	{                                                                                        \
		return dot_4x8packed_##signs##_##Result(as_uint(a), as_uint(b));                 \
	}                                                                                        \
	BUILTIN Result dot_acc_sat(A a, B b, Result sum)                                         \
	{                                                                                        \
		return dot_acc_sat_4x8packed_##signs##_##Result(as_uint(a), as_uint(b), sum);    \
	}
DOTS(uu, uint, uchar4, uchar4)
DOTS(us, int, uchar4, char4)
DOTS(su, int, char4, uchar4)
DOTS(ss, int, char4, char4)
