/* Reading and writing operands, with the conversions between types. */
#include "sim/eu/eu.h"

#include <float.h>
#include <math.h>

/* Where an operand's lanes are. */
struct places {
	uint8_t *base;
	const int16_t *offsets;
	int16_t resolved[LANES];
};

/* A disabled lane may hold any address, so a bad one reads and writes the null register. */
static void resolve_indirect(struct eu_thread *thread, const struct operand *operand, unsigned lanes,
                             int16_t *offsets)
{
	for (unsigned lane = 0; lane < lanes; lane++) {
		unsigned index = (operand->address_index + lane / operand->lanes_per_address) % 16;
		uint16_t address;

		memcpy(&address, thread->registers + REG_ADDRESS + index * sizeof address, sizeof address);
		address += operand->offsets[lane];
		offsets[lane] = (int16_t)(address + operand->size <= REG_ACC ? address : REG_NULL);
	}
}

static inline void locate(struct places *places, struct eu_thread *thread, const struct operand *operand,
                          unsigned lanes)
{
	places->base = operand->kind == OPERAND_IMMEDIATE ? (uint8_t *)operand->immediate : thread->registers;
	places->offsets = operand->offsets;
	if (operand->kind == OPERAND_INDIRECT) {
		resolve_indirect(thread, operand, lanes, places->resolved);
		places->offsets = places->resolved;
	}
}

static unsigned lanes_up_to_last(uint32_t mask)
{
	return mask ? LANES - __builtin_clz(mask) : 0;
}

#define GATHER(type)                                                                  \
	for (unsigned lane = 0; lane < lanes; lane++) {                               \
		type element;                                                         \
		memcpy(&element, places.base + places.offsets[lane], sizeof element); \
		values[lane] = element;                                               \
	}

#define SCATTER(type)                                                                 \
	for (uint32_t left = mask; left; left &= left - 1) {                          \
		unsigned lane = __builtin_ctz(left);                                  \
		type element = (type)values[lane];                                    \
		memcpy(places.base + places.offsets[lane], &element, sizeof element); \
		values[lane] = element;                                               \
	}

// NOLINTBEGIN(bugprone-signed-char-misuse,cert-str34-c): these bytes are numbers, not characters.
void eu_read_integers(struct eu_thread *thread, const struct operand *operand, unsigned lanes, wide *values)
{
	struct places places;

	locate(&places, thread, operand, lanes);
	switch (operand->type) {
	case TYPE_UB: GATHER(uint8_t) break;
	case TYPE_B: GATHER(int8_t) break;
	case TYPE_UW: GATHER(uint16_t) break;
	case TYPE_W: GATHER(int16_t) break;
	case TYPE_UD: GATHER(uint32_t) break;
	case TYPE_D: GATHER(int32_t) break;
	case TYPE_UQ: GATHER(uint64_t) break;
	case TYPE_Q: GATHER(int64_t) break;
	default: eu_fault(thread, "unknown-instruction", "integer and float sources are mixed");
	}
}

static void store_integers(struct eu_thread *thread, const struct operand *operand, uint32_t mask,
                           wide *values)
{
	struct places places;

	locate(&places, thread, operand, lanes_up_to_last(mask));
	switch (operand->type) {
	case TYPE_UB: SCATTER(uint8_t) break;
	case TYPE_B: SCATTER(int8_t) break;
	case TYPE_HF:
	case TYPE_UW: SCATTER(uint16_t) break;
	case TYPE_W: SCATTER(int16_t) break;
	case TYPE_F:
	case TYPE_UD: SCATTER(uint32_t) break;
	case TYPE_D: SCATTER(int32_t) break;
	case TYPE_Q: SCATTER(int64_t) break;
	default: SCATTER(uint64_t) break;
	}
}
// NOLINTEND(bugprone-signed-char-misuse,cert-str34-c)

/* The least magnitude that survives: 0 where cr0 keeps this type's denormals. */
static double flush_limit(const struct eu_thread *thread, enum iga_type type)
{
	uint32_t control = load_u32(thread->registers + REG_CONTROL);

	if (type == TYPE_HF)
		return bit(control, CR0_HALF_DENORMALS) ? 0 : 0x1p-14;
	if (type == TYPE_F)
		return bit(control, CR0_FLOAT_DENORMALS) ? 0 : FLT_MIN;
	return bit(control, CR0_DOUBLE_DENORMALS) ? 0 : DBL_MIN;
}

static void flush_denormals(const struct eu_thread *thread, enum iga_type type, unsigned lanes,
                            double *values)
{
	double limit = flush_limit(thread, type);

	for (unsigned lane = 0; limit > 0 && lane < lanes; lane++)
		if (fabs(values[lane]) < limit)
			values[lane] = copysign(0, values[lane]);
}

void eu_read_floats(struct eu_thread *thread, const struct operand *operand, unsigned lanes, double *values)
{
	struct places places;

	locate(&places, thread, operand, lanes);
	switch (operand->type) {
	case TYPE_HF: GATHER(_Float16) break;
	case TYPE_F: GATHER(float) break;
	case TYPE_DF: GATHER(double) break;
	default: eu_fault(thread, "unknown-instruction", "integer and float sources are mixed");
	}
	flush_denormals(thread, operand->type, lanes, values);
}

static wide clamp_to_type(wide value, const struct operand *operand)
{
	bool is_signed = operand->type == TYPE_B || operand->type == TYPE_W || operand->type == TYPE_D ||
	                 operand->type == TYPE_Q;
	wide most = ((wide)1 << (8 * operand->size - is_signed)) - 1, least = is_signed ? -most - 1 : 0;

	return value < least ? least : value > most ? most : value;
}

void eu_write_integers(struct eu_thread *thread, const struct operand *operand, uint32_t mask, bool saturate,
                       wide *values)
{
	for (unsigned lane = 0; saturate && lane < lanes_up_to_last(mask); lane++)
		values[lane] = clamp_to_type(values[lane], operand);
	store_integers(thread, operand, mask, values);
}

/* Always toward zero and saturated, with NaN as 0. */
static void write_truncated(struct eu_thread *thread, const struct operand *operand, uint32_t mask,
                            double *values)
{
	wide integers[LANES] = { 0 };
	unsigned lanes = lanes_up_to_last(mask);

	for (unsigned lane = 0; lane < lanes; lane++)
		integers[lane] = isnan(values[lane]) ? 0 : (wide)fmin(fmax(values[lane], -0x1p65), 0x1p65);
	eu_write_integers(thread, operand, mask, true, integers);
	for (unsigned lane = 0; lane < lanes; lane++)
		values[lane] = (double)integers[lane];
}

void eu_write_floats(struct eu_thread *thread, const struct operand *operand, uint32_t mask, bool saturate,
                     double *values)
{
	unsigned lanes = lanes_up_to_last(mask);
	struct places places;

	if (!is_float(operand->type)) {
		write_truncated(thread, operand, mask, values);
		return;
	}
	for (unsigned lane = 0; saturate && lane < lanes; lane++)
		values[lane] = values[lane] > 0 ? fmin(values[lane], 1) : 0;
	flush_denormals(thread, operand->type, lanes, values);
	locate(&places, thread, operand, lanes);
	switch (operand->type) {
	case TYPE_HF: SCATTER(_Float16) break;
	case TYPE_F: SCATTER(float) break;
	default: SCATTER(double) break;
	}
}

void eu_copy(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask)
{
	const struct operand *source = &instruction->sources[0];
	unsigned lanes = lanes_up_to_last(mask);
	struct places places;
	wide *values = thread->group->integers[0];

	locate(&places, thread, source, lanes);
	switch (source->size) {
	case 1: GATHER(uint8_t) break;
	case 2: GATHER(uint16_t) break;
	case 4: GATHER(uint32_t) break;
	default: GATHER(uint64_t) break;
	}
	store_integers(thread, &instruction->destination, mask, values);
}
