/* A hardware thread: its instruction loop, predicates and control flow. */
#include "sim/eu/eu.h"

#include <fenv.h>

/* Threads of a group take turns, so that one can spin on another. */
enum { INSTRUCTIONS_PER_TURN = 4096 };

void eu_fault(struct eu_thread *thread, const char *rule, const char *problem)
{
	char text[160] = "past the last instruction";
	const struct program *program = thread->program;
	uint32_t offset = thread->current->offset;

	if (offset < program->size)
		kv_get_inst_syntax(program->view, (int32_t)offset, text, sizeof text, 0, NULL, NULL);
	gpu_fault(thread->group->gpu, rule, "%s, at kernel offset %u: %s", problem, offset, text);
}

void eu_unknown(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask)
{
	(void)instruction;
	if (mask)
		eu_fault(thread, "unknown-instruction", "not modelled, or not on this generation");
}

void eu_nop(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask)
{
	(void)thread;
	(void)instruction;
	(void)mask;
}

void eu_wait(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask)
{
	(void)mask;
	if (thread->barriers_signalled > thread->group->barriers_passed) {
		thread->next = instruction;
		thread->status = THREAD_WAITING;
	}
}

static unsigned flag_offset(const struct instruction *instruction)
{
	return REG_FLAGS + instruction->flag_index / 2 * 4;
}

static unsigned flag_shift(const struct instruction *instruction)
{
	return (instruction->flag_index % 2 * 16 + instruction->first_channel) % 32;
}

static uint32_t combine_groups(uint32_t flags, unsigned width, bool all)
{
	uint32_t result = 0;

	for (unsigned first = 0; first < LANES; first += width) {
		uint32_t group = first_lanes(width) << first;

		if (all ? (flags & group) == group : (flags & group) != 0)
			result |= group;
	}
	return result;
}

uint32_t eu_predicate(const struct eu_thread *thread, const struct instruction *instruction)
{
	unsigned predicate = instruction->predicate;

	if (predicate == PRED_NONE)
		return UINT32_MAX;
	uint32_t flags = load_u32(thread->registers + flag_offset(instruction));
	if (predicate == PRED_ANYV || predicate == PRED_ALLV) {
		uint32_t f0 = load_u32(thread->registers + REG_FLAGS),
			 f1 = load_u32(thread->registers + REG_FLAGS + 4);

		flags = predicate == PRED_ANYV ? f0 | f1 : f0 & f1;
	} else if (predicate != PRED_EACH) {
		flags = combine_groups(flags, 2U << (predicate - PRED_ANY2H) / 2,
		                       (predicate - PRED_ANY2H) % 2);
	}
	return (instruction->inverted ? ~flags : flags) >> flag_shift(instruction);
}

void eu_set_flags(struct eu_thread *thread, const struct instruction *instruction, uint32_t mask,
                  uint32_t values)
{
	uint8_t *flags = thread->registers + flag_offset(instruction);
	unsigned shift = flag_shift(instruction);

	store_u32(flags, (load_u32(flags) & ~(mask << shift)) | (values & mask) << shift);
}

/* Addresses count from the instruction base. */
static uint32_t address_of(const struct eu_thread *thread, const struct instruction *instruction)
{
	return thread->program->start + instruction->offset;
}

static const struct instruction *instruction_at(struct eu_thread *thread, uint32_t offset)
{
	const struct program *program = thread->program;

	if (offset > program->size || offset % 8 || program->index_at[offset / 8] == UINT32_MAX)
		eu_fault(thread, "bad-jump", "the target is not an instruction");
	return &program->instructions[program->index_at[offset / 8]];
}

static void jump_to_address(struct eu_thread *thread, uint32_t address)
{
	if (address - thread->program->start >= thread->program->size)
		thread->program = eu_program(thread->group->gpu, address);
	thread->next = instruction_at(thread, address - thread->program->start);
}

static void park(struct eu_thread *thread, uint32_t channels, uint32_t address)
{
	thread->active &= ~channels;
	thread->parked |= channels;
	for (; channels; channels &= channels - 1)
		thread->resume[__builtin_ctz(channels)] = address;
}

static void wake(struct eu_thread *thread, const struct instruction *at)
{
	uint32_t address = address_of(thread, at), woken = 0;

	for (uint32_t channels = thread->parked; channels; channels &= channels - 1)
		if (thread->resume[__builtin_ctz(channels)] == address)
			woken |= channels & -channels;
	thread->active |= woken;
	thread->parked &= ~woken;
}

struct branch_channels {
	uint32_t passed, failed; /* The active ones that the instruction covers, by its predicate. */
};

/* A branch of one lane decides for every channel. */
static struct branch_channels split_channels(const struct eu_thread *thread, const struct instruction *branch)
{
	uint32_t verdict = eu_predicate(thread, branch), covered = thread->active;

	if (branch->lanes == 1) {
		verdict = verdict & 1 ? UINT32_MAX : 0;
	} else {
		verdict <<= branch->first_channel;
		covered &= first_lanes(branch->lanes) << branch->first_channel;
	}
	return (struct branch_channels){ covered & verdict, covered & ~verdict };
}

static void loop_back(struct eu_thread *thread, const struct instruction *branch,
                      struct branch_channels channels)
{
	if (!channels.passed)
		return;
	park(thread, channels.failed, address_of(thread, branch + 1));
	thread->next = instruction_at(thread, branch->uip);
}

/* Channels that leave are parked at the UIP. If none is left, the thread skips ahead to the JIP. */
void eu_branch(struct eu_thread *thread, const struct instruction *branch, uint32_t mask)
{
	struct branch_channels channels = split_channels(thread, branch);
	uint32_t start = thread->program->start;

	(void)mask;
	if (branch->op == OP_WHILE || (branch->op == OP_GOTO && branch->uip <= (int32_t)branch->offset)) {
		loop_back(thread, branch, channels);
		return;
	}
	/* Before Gen11 a forward goto reads like an if: the channels that fail are the ones that leave. */
	bool failed_leave = machine.model.gen < 11 && branch->predicate;

	switch (branch->op) {
	case OP_IF: park(thread, channels.failed, start + branch->jip); break;
	case OP_GOTO:
		park(thread, failed_leave ? channels.failed : channels.passed, start + branch->uip);
		break;
	case OP_ELSE:
	case OP_CONT: park(thread, channels.passed, start + branch->uip); break;
	case OP_BREAK:
		park(thread, channels.passed, address_of(thread, instruction_at(thread, branch->uip) + 1));
		break;
	default: break;
	}
	wake(thread, branch + 1);
	if (!thread->active)
		thread->next = instruction_at(thread, branch->jip);
}

static uint32_t register_source(struct eu_thread *thread, const struct instruction *instruction)
{
	wide value;

	eu_read_integers(thread, &instruction->sources[0], 1, &value);
	return (uint32_t)value;
}

void eu_jump(struct eu_thread *thread, const struct instruction *jump, uint32_t mask)
{
	(void)mask;
	if (!(eu_predicate(thread, jump) & 1))
		return;
	if (jump->jip >= 0)
		thread->next = instruction_at(thread, jump->jip);
	else
		jump_to_address(thread, address_of(thread, jump + 1) + register_source(thread, jump));
}

void eu_call(struct eu_thread *thread, const struct instruction *call, uint32_t mask)
{
	struct branch_channels channels = split_channels(thread, call);
	uint32_t return_address = address_of(thread, call + 1), target = thread->program->start + call->jip;
	uint8_t *link = thread->registers + call->destination.offsets[0];

	(void)mask;
	if (!channels.passed)
		return;
	if (call->sources[0].kind)
		target = register_source(thread, call) + (call->op == OP_CALL ? address_of(thread, call) : 0);
	park(thread, channels.failed, return_address);
	store_u32(link, return_address);
	store_u32(link + 4, channels.passed);
	jump_to_address(thread, target);
}

void eu_return(struct eu_thread *thread, const struct instruction *ret, uint32_t mask)
{
	uint32_t return_address = register_source(thread, ret);

	(void)mask;
	park(thread, split_channels(thread, ret).passed, return_address);
	wake(thread, ret + 1);
	if (!thread->active)
		jump_to_address(thread, return_address);
}

void eu_start(struct eu_thread *thread, const struct program *program, uint32_t channels)
{
	thread->status = THREAD_RUNNING;
	thread->program = program;
	thread->next = program->instructions;
	thread->active = channels;
	thread->parked = thread->barriers_signalled = 0;
	/* sr0.2 and sr0.3 are the dispatch and vector masks. */
	store_u32(thread->registers + REG_STATE + 8, channels);
	store_u32(thread->registers + REG_STATE + 12, channels);
}

static void follow_rounding_mode(const struct eu_thread *thread)
{
	static const int modes[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };
	int mode = modes[thread->registers[REG_CONTROL] >> CR0_ROUNDING_SHIFT & 3];

	if (mode != fegetround())
		fesetround(mode);
}

static void step(struct eu_thread *thread)
{
	const struct instruction *instruction = thread->current = thread->next++;

	if (thread->parked)
		wake(thread, instruction);
	uint32_t mask = instruction->ignores_mask ? UINT32_MAX : thread->active >> instruction->first_channel;
	/* sel's predicate picks a source; it disables nothing. */
	if (instruction->predicate && instruction->op != OP_SEL)
		mask &= eu_predicate(thread, instruction);
	if (instruction->reads_position) {
		store_u32(thread->registers + REG_IP, address_of(thread, instruction));
		store_u32(thread->registers + REG_CHANNEL_ENABLE, thread->active);
		store_u32(thread->registers + REG_TIME, (uint32_t)host_now_ns());
	}
	instruction->execute(thread, instruction, mask & first_lanes(instruction->lanes));
	if (instruction->destination.offsets[0] == REG_CONTROL)
		follow_rounding_mode(thread);
}

void eu_run(struct eu_thread *thread)
{
	unsigned executed = 0;

	thread->status = THREAD_RUNNING;
	follow_rounding_mode(thread);
	for (; thread->status == THREAD_RUNNING && executed < INSTRUCTIONS_PER_TURN; executed++)
		step(thread);
	gpu_count(thread->group->gpu,
	          (struct activity){ .instructions = executed - (thread->status == THREAD_WAITING) });
}
