/*
 * Arithmetic. Sources are read into arrays a, b and c, and the result replaces a. Floats are computed as
 * doubles and rounded once more when stored, which is exact for every operation but the fused one.
 */
#include "sim/eu/eu.h"

#include <math.h>

#define EACH(expression)                     \
	for (unsigned i = 0; i < lanes; i++) \
		a[i] = (expression);         \
	break

/* Works on either kind of number. An unordered pair is unequal and nothing else. */
#define HOLDS(condition, x, y)                 \
	((condition) == COND_EQ   ? (x) == (y) \
	 : (condition) == COND_NE ? (x) != (y) \
	 : (condition) == COND_GT ? (x) > (y)  \
	 : (condition) == COND_GE ? (x) >= (y) \
	 : (condition) == COND_LT ? (x) < (y)  \
	                          : (x) <= (y))

/* With no b, against zero. */
static uint32_t compare_integers(const struct instruction *instruction, const wide *a, const wide *b)
{
	uint32_t holds = 0;

	for (unsigned i = 0; i < instruction->lanes; i++)
		holds |= (uint32_t)HOLDS(instruction->condition, a[i], b ? b[i] : 0) << i;
	return holds;
}

static uint32_t compare_floats(const struct instruction *instruction, const double *a, const double *b)
{
	uint32_t holds = 0;

	for (unsigned i = 0; i < instruction->lanes; i++)
		holds |= (uint32_t)HOLDS(instruction->condition, a[i], b ? b[i] : 0) << i;
	return holds;
}

static void finish_comparison(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask,
                              uint32_t holds)
{
	wide results[LANES];

	if (instruction->destination.offsets[0] != REG_NULL) {
		for (unsigned i = 0; i < LANES; i++)
			results[i] = bit(holds, i) ? -1 : 0;
		eu_write_integers(thread, &instruction->destination, mask, false, results);
	}
	eu_set_flags(thread, instruction, mask, holds);
}

/* The implicit accumulator has the destination's type and its place within a register. */
static struct operand accumulator(const struct instruction *instruction)
{
	struct operand acc = instruction->destination;
	int first = acc.offsets[0] % GRF_BYTES,
	    stride = acc.offsets[0] == REG_NULL ? acc.size : acc.offsets[1] - acc.offsets[0];

	acc.kind = OPERAND_DIRECT;
	for (int i = 0; i < instruction->lanes; i++)
		acc.offsets[i] = (int16_t)(REG_ACC + (first + i * stride) % (2 * GRF_BYTES));
	return acc;
}

static bool sets_flags_from_result(const struct instruction *instruction)
{
	return instruction->condition && instruction->op != OP_SEL && instruction->op != OP_CSEL;
}

static void check_condition(struct eu_thread *thread, const struct instruction *instruction)
{
	if (instruction->condition > COND_LE && instruction->condition != COND_EARLY_OUT)
		eu_fault(thread, "unknown-instruction", "this condition is not modelled");
}

static void read_integer_source(struct eu_thread *thread, const struct instruction *instruction,
                                unsigned index, wide *values)
{
	const struct operand *source = &instruction->sources[index];
	enum iga_op op = instruction->op;
	bool inverts = op == OP_AND || op == OP_OR || op == OP_XOR || op == OP_NOT;

	eu_read_integers(thread, source, instruction->lanes, values);
	for (unsigned i = 0; source->absolute && i < instruction->lanes; i++)
		values[i] = values[i] < 0 ? -values[i] : values[i];
	for (unsigned i = 0; source->negate && i < instruction->lanes; i++)
		values[i] = inverts ? ~values[i] : -values[i];
}

static uint32_t reverse_bits(uint32_t value)
{
	uint32_t reversed = 0;

	for (unsigned i = 0; i < 32; i++)
		reversed |= (uint32_t)bit(value, i) << (31 - i);
	return reversed;
}

static uint32_t first_bit_from_top(wide value)
{
	uint32_t pattern = (uint32_t)(value < 0 ? ~value : value);

	return pattern ? (uint32_t)__builtin_clz(pattern) : UINT32_MAX;
}

static wide extract_field(unsigned width, unsigned offset, wide value, bool is_signed)
{
	wide field =
		(is_signed ? (wide)(int32_t)value : (wide)(uint32_t)value) >> offset & first_lanes(width);

	return is_signed && width && field >> (width - 1) ? field - ((wide)1 << width) : field;
}

static uint32_t insert_field(uint32_t mask, uint32_t field, uint32_t base)
{
	return mask ? (field << __builtin_ctz(mask) & mask) | (base & ~mask) : base;
}

static uint64_t rotate_left(wide value, unsigned count, unsigned width)
{
	uint64_t pattern = (uint32_t)value & first_lanes(width);

	return pattern << count % width | pattern >> (width - count % width);
}

/* Unsigned, since the product of two 64-bit values may not fit; its low bits are still right. */
static wide multiply(wide x, wide y)
{
	return (wide)((unsigned __int128)x * (unsigned __int128)y);
}

static void compute_bits(struct eu_thread *thread, const struct instruction *instruction, wide *a,
                         const wide *b, const wide *c)
{
	unsigned lanes = instruction->lanes, source_bits = 8 * instruction->sources[0].size;
	unsigned count_mask = source_bits == 64 || instruction->destination.size == 8 ? 63 : 31;
	wide source_mask = source_bits == 64 ? UINT64_MAX : UINT32_MAX;

	switch (instruction->op) {
	case OP_AND: EACH(a[i] & b[i]);
	case OP_OR: EACH(a[i] | b[i]);
	case OP_XOR: EACH(a[i] ^ b[i]);
	case OP_NOT: EACH(~a[i]);
	case OP_SHL: EACH((wide)((unsigned __int128)a[i] << (b[i] & count_mask)));
	case OP_SHR: EACH((a[i] & source_mask) >> (b[i] & count_mask));
	case OP_ASR: EACH(a[i] >> (b[i] & count_mask));
	case OP_ROL: EACH(rotate_left(a[i], b[i] & 31, source_bits));
	case OP_ROR: EACH(rotate_left(a[i], -b[i] & 31, source_bits));
	case OP_LZD: EACH((uint32_t)a[i] ? __builtin_clz((uint32_t)a[i]) : 32);
	case OP_FBH: EACH(first_bit_from_top(a[i]));
	case OP_FBL: EACH((uint32_t)(__builtin_ffs((int)a[i]) - 1));
	case OP_CBIT: EACH(__builtin_popcount((uint32_t)a[i] & first_lanes(source_bits)));
	case OP_BFREV: EACH(reverse_bits((uint32_t)a[i]));
	case OP_BFE: EACH(extract_field(a[i] & 31, b[i] & 31, c[i], instruction->destination.type == TYPE_D));
	case OP_BFI1: EACH(first_lanes(a[i] & 31) << (b[i] & 31));
	case OP_BFI2: EACH(insert_field((uint32_t)a[i], (uint32_t)b[i], (uint32_t)c[i]));
	default: eu_unknown(thread, instruction, 1);
	}
}

static void compute_integers(struct eu_thread *thread, const struct instruction *instruction, wide *a,
                             const wide *b, const wide *c)
{
	unsigned lanes = instruction->lanes;
	uint32_t chosen;

	switch (instruction->op) {
	case OP_MOV: break;
	case OP_ADD:
	case OP_ADDC: EACH(a[i] + b[i]);
	case OP_SUBB: EACH(a[i] - b[i]);
	case OP_AVG: EACH((a[i] + b[i] + 1) >> 1);
	case OP_MUL:
	case OP_MACH: EACH(multiply(a[i], b[i]));
	case OP_MAC: EACH(multiply(a[i], b[i]) + c[i]);
	case OP_MAD: EACH(a[i] + multiply(b[i], c[i]));
	case OP_SEL:
		chosen = instruction->condition ? compare_integers(instruction, a, b)
		                                : eu_predicate(thread, instruction);
		EACH(bit(chosen, i) ? a[i] : b[i]);
	case OP_CSEL: chosen = compare_integers(instruction, c, NULL); EACH(bit(chosen, i) ? a[i] : b[i]);
	case OP_MATH:
		if (instruction->function != MATH_IQOT && instruction->function != MATH_IREM)
			eu_unknown(thread, instruction, 1);
		EACH(!b[i] ? UINT32_MAX : instruction->function == MATH_IQOT ? a[i] / b[i] : a[i] % b[i]);
	default: compute_bits(thread, instruction, a, b, c);
	}
}

/* addc and subb leave the carry there. mach leaves the product's low half and keeps the high one. */
static void write_integer_accumulator(struct eu_thread *thread, const struct instruction *instruction,
                                      uint32_t mask, wide *results)
{
	struct operand acc = accumulator(instruction);
	bool carries = instruction->op == OP_ADDC || instruction->op == OP_SUBB;
	wide values[LANES];

	for (unsigned i = 0; i < instruction->lanes; i++) {
		values[i] = carries ? results[i] >> 32 & 1 : results[i];
		if (instruction->op == OP_MACH)
			results[i] >>= 32;
	}
	eu_write_integers(thread, &acc, mask, false, values);
}

static void finish_floats(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask,
                          double *a)
{
	eu_write_floats(thread, &instruction->destination, mask, instruction->saturates, a);
	if (instruction->writes_acc) {
		struct operand acc = accumulator(instruction);

		eu_write_floats(thread, &acc, mask, false, a);
	}
	if (instruction->condition == COND_EARLY_OUT)
		eu_set_flags(thread, instruction, mask, UINT32_MAX);
	else if (sets_flags_from_result(instruction))
		eu_set_flags(thread, instruction, mask, compare_floats(instruction, a, NULL));
}

static void finish_as_floats(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask,
                             const wide *integers)
{
	double values[LANES];

	for (unsigned i = 0; i < instruction->lanes; i++) {
		long double exact = (long double)integers[i];

		values[i] = instruction->destination.type == TYPE_F ? (float)exact : (double)exact;
	}
	finish_floats(thread, instruction, mask, values);
}

void eu_integer(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask)
{
	wide(*sources)[LANES] = thread->group->integers, *a = sources[0];

	if (!mask)
		return;
	check_condition(thread, instruction);
	for (unsigned i = 0; i < instruction->source_count; i++)
		read_integer_source(thread, instruction, i, sources[i]);
	if (instruction->op == OP_CMP) {
		finish_comparison(thread, instruction, mask, compare_integers(instruction, a, sources[1]));
		return;
	}
	if (instruction->op == OP_MAC) {
		struct operand acc = accumulator(instruction);

		eu_read_integers(thread, &acc, instruction->lanes, sources[2]);
	}
	compute_integers(thread, instruction, a, sources[1], sources[2]);
	if (is_float(instruction->destination.type)) {
		finish_as_floats(thread, instruction, mask, a);
		return;
	}
	if (instruction->writes_acc || instruction->op == OP_ADDC || instruction->op == OP_SUBB)
		write_integer_accumulator(thread, instruction, mask, a);
	eu_write_integers(thread, &instruction->destination, mask, instruction->saturates, a);
	if (sets_flags_from_result(instruction))
		eu_set_flags(thread, instruction, mask, compare_integers(instruction, a, NULL));
}

/*
 * invm and rsqtm start the long division and square root sequences. They may give the final result at
 * once and say so through the early-out flag, and here they always do.
 */
static void compute_math(struct eu_thread *thread, const struct instruction *instruction, double *a,
                         const double *b)
{
	unsigned lanes = instruction->lanes;

	switch (instruction->function) {
	case MATH_INV: EACH(1 / a[i]);
	case MATH_LOG: EACH(log2(a[i]));
	case MATH_EXP: EACH(exp2(a[i]));
	case MATH_SQT:
	case MATH_RSQTM: EACH(sqrt(a[i]));
	case MATH_RSQT: EACH(1 / sqrt(a[i]));
	case MATH_SIN: EACH(sin(a[i]));
	case MATH_COS: EACH(cos(a[i]));
	case MATH_FDIV:
	case MATH_INVM: EACH(a[i] / b[i]);
	case MATH_POW: EACH(pow(fabs(a[i]), b[i]));
	default: eu_unknown(thread, instruction, 1);
	}
}

static double fused(const struct instruction *instruction, double x, double y, double addend)
{
	return instruction->destination.type == TYPE_F ? fmaf((float)x, (float)y, (float)addend)
	                                               : fma(x, y, addend);
}

/* As a minimum or maximum, sel prefers a number to a NaN and orders the two zeroes. */
static uint32_t select_floats(const struct instruction *instruction, const double *a, const double *b)
{
	uint32_t chosen = compare_floats(instruction, a, b);
	bool wants_less = instruction->condition == COND_LT || instruction->condition == COND_LE;

	for (unsigned i = 0; i < instruction->lanes; i++) {
		if (isnan(b[i]))
			chosen |= 1U << i;
		else if (a[i] == 0 && b[i] == 0)
			chosen = (chosen & ~(1U << i)) | (uint32_t)((signbit(a[i]) != 0) == wants_less) << i;
	}
	return chosen;
}

static void compute_floats(struct eu_thread *thread, const struct instruction *instruction, double *a,
                           const double *b, const double *c)
{
	unsigned lanes = instruction->lanes;
	uint32_t chosen;

	switch (instruction->op) {
	case OP_MOV: break;
	case OP_ADD: EACH(a[i] + b[i]);
	case OP_MUL: EACH(a[i] * b[i]);
	case OP_MAC: EACH(fused(instruction, a[i], b[i], c[i]));
	case OP_MAD: EACH(fused(instruction, b[i], c[i], a[i]));
	case OP_LRP: EACH(a[i] * b[i] + (1 - a[i]) * c[i]);
	case OP_FRC: EACH(a[i] - floor(a[i]));
	case OP_RNDD: EACH(floor(a[i]));
	case OP_RNDU: EACH(ceil(a[i]));
	case OP_RNDZ: EACH(trunc(a[i]));
	case OP_RNDE: EACH(roundeven(a[i]));
	case OP_SEL:
		chosen = instruction->condition ? select_floats(instruction, a, b)
		                                : eu_predicate(thread, instruction);
		EACH(bit(chosen, i) ? a[i] : b[i]);
	case OP_CSEL: chosen = compare_floats(instruction, c, NULL); EACH(bit(chosen, i) ? a[i] : b[i]);
	case OP_MATH: compute_math(thread, instruction, a, b); break;
	default: eu_unknown(thread, instruction, 1);
	}
}

static void read_float_source(struct eu_thread *thread, const struct operand *source, unsigned lanes,
                              double *values)
{
	eu_read_floats(thread, source, lanes, values);
	for (unsigned i = 0; source->absolute && i < lanes; i++)
		values[i] = fabs(values[i]);
	for (unsigned i = 0; source->negate && i < lanes; i++)
		values[i] = -values[i];
}

void eu_float(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask)
{
	double(*sources)[LANES] = thread->group->floats, *a = sources[0];

	if (!mask)
		return;
	check_condition(thread, instruction);
	for (unsigned i = 0; i < instruction->source_count; i++)
		read_float_source(thread, &instruction->sources[i], instruction->lanes, sources[i]);
	if (instruction->op == OP_CMP) {
		finish_comparison(thread, instruction, mask, compare_floats(instruction, a, sources[1]));
		return;
	}
	if (instruction->op == OP_MAC) {
		struct operand acc = accumulator(instruction);

		eu_read_floats(thread, &acc, instruction->lanes, sources[2]);
	}
	compute_floats(thread, instruction, a, sources[1], sources[2]);
	finish_floats(thread, instruction, mask, a);
}
