/*
 * The kernel view of libiga64, Intel's disassembler. Its functions have C linkage but its headers are C++,
 * so the names and numbers that we use are restated here. decode.c checks the opcodes against the library.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// clang-format off
#define IGA_OPS(X) \
	X(ADD, 1) X(ADDC, 3) X(AND, 4) X(ASR, 5) X(AVG, 6) X(BFE, 7) X(BFI1, 8) X(BFI2, 9) X(BFREV, 11) \
	X(BREAK, 14) X(CALL, 15) X(CALLA, 16) X(CBIT, 17) X(CMP, 18) X(CONT, 20) X(CSEL, 21) X(ELSE, 30) \
	X(ENDIF, 31) X(FBH, 34) X(FBL, 35) X(FRC, 36) X(GOTO, 39) X(IF, 41) X(JMPI, 43) X(JOIN, 44) X(LRP, 46) \
	X(LZD, 47) X(MAC, 48) X(MACH, 49) X(MAD, 51) X(MATH, 55) X(MOV, 56) X(MUL, 58) X(NOP, 59) X(NOT, 60) \
	X(OR, 61) X(RET, 63) X(RNDD, 64) X(RNDE, 65) X(RNDU, 66) X(RNDZ, 67) X(ROL, 68) X(ROR, 69) X(SEL, 74) \
	X(SEND, 75) X(SENDC, 76) X(SENDS, 79) X(SENDSC, 80) X(SHL, 82) X(SHR, 83) X(SUBB, 86) X(SYNC, 87) \
	X(WAIT, 88) X(WHILE, 89) X(XOR, 90)
// clang-format on

#define IGA_OP_ENUMERATOR(name, number) OP_##name = (number),
enum iga_op { IGA_OPS(IGA_OP_ENUMERATOR) };

enum iga_type {
	TYPE_UB = 6,
	TYPE_B = 7,
	TYPE_UW = 8,
	TYPE_W = 9,
	TYPE_UD = 10,
	TYPE_D = 11,
	TYPE_UQ = 12,
	TYPE_Q = 13,
	TYPE_HF = 14,
	TYPE_F = 20,
	TYPE_DF = 21,
	TYPE_V = 23,
	TYPE_UV = 24,
	TYPE_VF = 25,
};
enum iga_register {
	ARF_NULL = 1,
	ARF_A = 2,
	ARF_ACC = 3,
	ARF_MME = 4,
	ARF_F = 5,
	ARF_CE = 6,
	ARF_SR = 9,
	ARF_CR = 10,
	ARF_N = 11,
	ARF_IP = 12,
	ARF_TM = 14,
	GRF_R = 17,
};
enum iga_math {
	MATH_INV = 1,
	MATH_LOG = 2,
	MATH_EXP = 3,
	MATH_SQT = 4,
	MATH_RSQT = 5,
	MATH_SIN = 6,
	MATH_COS = 7,
	MATH_FDIV = 8,
	MATH_POW = 9,
	MATH_IQOT = 11,
	MATH_IREM = 12,
	MATH_INVM = 13,
	MATH_RSQTM = 14,
};

enum iga_kind { KIND_DIRECT = 1, KIND_MACRO, KIND_INDIRECT, KIND_IMMEDIATE, KIND_LABEL };
enum iga_condition {
	COND_NONE = 0,
	COND_EQ = 1,
	COND_NE = 2,
	COND_GT = 3,
	COND_GE = 4,
	COND_LT = 5,
	COND_LE = 6,
	COND_EARLY_OUT = 0xff,
};
/* From ANY2H on they come in pairs, any then all, for groups of 2, 4, 8, 16 and 32 channels. */
enum iga_predicate {
	PRED_NONE = 0,
	PRED_EACH = 1,
	PRED_ANYV = 2,
	PRED_ALLV = 3,
	PRED_ANY2H = 4,
	PRED_ALL32H = 13,
};
enum { IGA_ABSOLUTE = 1, IGA_NEGATE = 2 };
enum { IGA_OPTION_ACC_WRITE = 0, IGA_OPTION_END_OF_THREAD = 4 };
enum { IGA_SYNC_BARRIER = 14 };
enum {
	IGA_NO_HORIZONTAL = 15,
	IGA_NO_WIDTH = 31,
	IGA_VXH = 31,
	IGA_NO_VERTICAL = 63,
	IGA_NO_REGISTER = 0xff
};

static inline uint32_t iga_platform(unsigned gen)
{
	return gen == 12 ? 1U << 24 : gen << 16;
}

struct iga_view;
struct iga_opspec;

int iga_opspec_from_op(uint32_t platform, uint32_t op, struct iga_opspec **spec);
int iga_opspec_mnemonic(const struct iga_opspec *spec, char *text, size_t *size);

struct iga_view *kv_create(uint32_t platform, const void *code, size_t size, int *status, char *errors,
                           size_t errors_size, uint32_t scoreboard_mode);
void kv_delete(struct iga_view *view);
size_t kv_get_inst_syntax(const struct iga_view *view, int32_t pc, char *text, size_t size, uint32_t options,
                          void *label_namer, void *label_data);
bool kv_has_inst_opt(const struct iga_view *view, int32_t pc, uint32_t option);
uint32_t kv_get_inst_targets(const struct iga_view *view, int32_t pc, int32_t *targets);
uint32_t kv_get_opcode(const struct iga_view *view, int32_t pc);
int kv_get_subfunction(const struct iga_view *view, int32_t pc, uint32_t *function);
uint32_t kv_get_execution_size(const struct iga_view *view, int32_t pc);
uint32_t kv_get_channel_offset(const struct iga_view *view, int32_t pc);
uint32_t kv_get_mask_control(const struct iga_view *view, int32_t pc);
uint32_t kv_get_predicate(const struct iga_view *view, int32_t pc);
uint32_t kv_get_is_inverse_predicate(const struct iga_view *view, int32_t pc);
uint32_t kv_get_flag_modifier(const struct iga_view *view, int32_t pc);
int32_t kv_get_flag_register(const struct iga_view *view, int32_t pc);
int32_t kv_get_flag_sub_register(const struct iga_view *view, int32_t pc);
uint32_t kv_get_send_descs(const struct iga_view *view, int32_t pc, uint32_t *extended, uint32_t *descriptor);
void kv_get_send_indirect_descs(const struct iga_view *view, int32_t pc, uint8_t *extended_register,
                                uint8_t *extended_subregister, uint8_t *descriptor_register,
                                uint8_t *descriptor_subregister);

int32_t kv_get_has_destination(const struct iga_view *view, int32_t pc);
uint32_t kv_get_destination_register_kind(const struct iga_view *view, int32_t pc);
uint32_t kv_get_destination_register_type(const struct iga_view *view, int32_t pc);
uint32_t kv_get_destination_data_type(const struct iga_view *view, int32_t pc);
uint32_t kv_get_destination_modifier(const struct iga_view *view, int32_t pc);
int32_t kv_get_destination_register(const struct iga_view *view, int32_t pc);
int32_t kv_get_destination_sub_register(const struct iga_view *view, int32_t pc);
int32_t kv_get_destination_region(const struct iga_view *view, int32_t pc, uint32_t *horizontal);
int32_t kv_get_destination_indirect_imm_off(const struct iga_view *view, int32_t pc, int16_t *offset);

int32_t kv_get_number_sources(const struct iga_view *view, int32_t pc);
uint32_t kv_get_source_register_kind(const struct iga_view *view, int32_t pc, uint32_t source);
uint32_t kv_get_source_register_type(const struct iga_view *view, int32_t pc, uint32_t source);
uint32_t kv_get_source_data_type(const struct iga_view *view, int32_t pc, uint32_t source);
uint32_t kv_get_source_modifier(const struct iga_view *view, int32_t pc, uint32_t source);
int32_t kv_get_source_register(const struct iga_view *view, int32_t pc, uint32_t source);
int32_t kv_get_source_sub_register(const struct iga_view *view, int32_t pc, uint32_t source);
int32_t kv_get_source_region(const struct iga_view *view, int32_t pc, uint32_t source, uint32_t *vertical,
                             uint32_t *width, uint32_t *horizontal);
int32_t kv_get_source_immediate(const struct iga_view *view, int32_t pc, uint32_t source, uint64_t *value);
int32_t kv_get_source_indirect_imm_off(const struct iga_view *view, int32_t pc, uint32_t source,
                                       int16_t *offset);
