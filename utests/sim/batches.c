/* One right batch, and for each rule of the hardware a change to it that must fault by that name. */
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
enum step {
	UNCHANGED, BASES, MODE, SELECT, L3, PREEMPTION, VFE, LOAD, WALKER, INSERTED, MEDIA_FLUSH, STALL, SIGNAL, END,
	DESCRIPTOR, SURFACE, /* These lie in the state object, not in the batch. */
	STEPS,
};
// clang-format on

enum { CS_STALL = 1 << 20, DC_FLUSH = 1 << 5, WRITE_IMMEDIATE = 1 << 14, WRITE_TIMESTAMP = 3 << 14 };
enum { TABLE_OFFSET = 256, SURFACE_OFFSET = 320 };
enum { DATA_OFFSET = 64, SIGNAL_AT = RESULT_AT + 64, SIGNAL_VALUE = 7, KERNEL_VALUE = 42, OMIT = -1 };

struct packet {
	unsigned count;
	uint32_t dw[22];
};

#define PIPE_CONTROL(flags, address)                                \
	{                                                           \
		6,                                                  \
		{                                                   \
			0x7a000004, flags, address, 0, SIGNAL_VALUE \
		}                                                   \
	}
#define BASE_ADDRESSES                                                                              \
	{ 19,                                                                                       \
	  { 0x61010011, 1, 0, 0, STATE_AT | 1, 0, STATE_AT | 1, 0, STATE_AT | 1, 0, CODE_AT | 1, 0, \
	    0xfffff001, PAGE | 1, PAGE | 1, PAGE | 1 } }
#define SELECT_3D { 1, { 0x69040300 } }
#define VFE_STATE { 9, { 0x70000007, 0, 0, 167 << 16 | 1 << 8 } }
#define DESCRIPTOR_LOAD { 4, { 0x70020002, 0, 32, 0 } }
#define L3_WITH_SLM { 3, { 0x11000001, 0x7034, 0x60000321 } }
#define TWO_THREADS                                                                                 \
	{                                                                                           \
		15,                                                                                 \
		{                                                                                   \
			0x7105000d, 0, 64, DATA_OFFSET, 1, 0, 0, 1, 0, 0, 1, 0, 1, 0xff, UINT32_MAX \
		}                                                                                   \
	}

/* Two SIMD8 threads, which get the result's address in r1. */
static const struct packet right_batch[STEPS] = {
	[BASES] = BASE_ADDRESSES,
	[MODE] = { 2, { 0x61050000, 0x00180010 } },
	[SELECT] = { 1, { 0x69040302 } },
	[L3] = L3_WITH_SLM,
	[PREEMPTION] = { 3, { 0x11000001, 0x2580, 0x60002 } },
	[VFE] = VFE_STATE,
	[LOAD] = DESCRIPTOR_LOAD,
	[WALKER] = TWO_THREADS,
	[MEDIA_FLUSH] = { 2, { 0x70040000 } },
	[STALL] = PIPE_CONTROL(CS_STALL, 0),
	[SIGNAL] = PIPE_CONTROL(CS_STALL | DC_FLUSH | WRITE_IMMEDIATE, SIGNAL_AT),
	[END] = { 1, { BATCH_END } },
	[DESCRIPTOR] = { 8, { [4] = TABLE_OFFSET, [6] = 1 << 21 | 1 << 16 | 2, [7] = 1 } }, /* A barrier and 1
	                                                                                       KiB of SLM. */
	/* The result as a 2D image of one 32-bit integer. */
	[SURFACE] = { 16, { 1 << 29 | 215 << 18 | 5 << 14, [3] = 3, [7] = 4 << 25, [8] = RESULT_AT } },
};

#define PREPARE "(W) mov (2) r10.0<1>:ud r1.0<2;2,1>:ud\n(W) mov (1) r12.0<1>:ud 42:ud\n"
#define STORE "(W) send (1) null r10 0xC 0x060681FF\n"
#define BARRIER "(W) send (1) null r12 0x3 0x02000004\n(W) wait n0.0<0;1,0>:ud\n"
#define LOAD_TEXEL "(W) mov (8) r14.0<1>:ud 0:ud\n(W) send (8) r20 r14 0x2 0x02427000\n"
#define END_THREAD "(W) send (8) null r127 0x27 0x02000010 {EOT}\n"
#define ENDLESS "AGAIN:\n(W) jmpi AGAIN\n" END_THREAD
#define GEN12_KERNEL                                                                                 \
	PREPARE "(W) send.dc1 (1) null r10 null 0x0 0x060681FF\n(W) send.ts (8) null r127 null 0x0 " \
		"0x02000010 {EOT}\n"

struct change {
	const char *rule;
	enum step step;
	int dword; /* Or OMIT, for the whole packet. */
	uint32_t flipped;
	struct packet inserted; /* Right after the walker. */
	const char *kernel;
	const char *model; /* skl unless given. */
	const char *hangcheck_ms, *preempt_timeout_ms;
};

#define FLIP(which, index, bits) .step = (which), .dword = (index), .flipped = (bits)
#define WITHOUT(which) .step = (which), .dword = OMIT

static const struct change changes[] = {
	{ "unknown-packet", .inserted = { 2, { 0x7fff0000 } } },
	{ "unknown-packet", .inserted = { 2, { 0x61050000 } } }, /* Gen12's STATE_COMPUTE_MODE. */
	{ "packet-length", FLIP(BASES, 0, 0x11 ^ 0x14) },
	{ "packet-length", .inserted = { 2, { 0x11000000, 0x2580 } } },
	{ "page-fault", WITHOUT(END) },
	{ "page-fault", FLIP(SIGNAL, 2, RESULT_AT ^ UNMAPPED_AT) },
	{ "page-fault", .inserted = { 3, { 0x18800101, UNMAPPED_AT } } },
	{ "page-fault", .inserted = { 3, { 0x61040001, UNMAPPED_AT } } },
	{ "page-fault",
	  .kernel = PREPARE "(W) add (1) r10.0<1>:ud r10.0<0;1,0>:ud 4096:ud\n" STORE END_THREAD },
	{ "privileged", FLIP(SIGNAL, 1, 1 << 24) },
	{ "privileged", FLIP(L3, 1, 0x7034 ^ 0x2030) },
	{ "privileged", .inserted = L3_WITH_SLM, .model = "tgl" },
	{ "privileged", .inserted = { 3, { 0x18800001, BATCH_AT } } },
	{ "privileged", .inserted = { 4, { 0x12400002, 0x2358, SIGNAL_AT } } },
	{ "reserved-bit", FLIP(STALL, 1, 1 << 19) },
	{ "reserved-bit", FLIP(STALL, 0, 1 << 9) },
	{ "invalidate-stall", .inserted = PIPE_CONTROL(1 << 10, 0) },
	{ "invalidate-stall", .inserted = PIPE_CONTROL(1 << 18, 0) },
	{ "post-sync-stall", WITHOUT(STALL) },
	{ "alignment", FLIP(SIGNAL, 2, 4) },
	{ "alignment", FLIP(LOAD, 3, 32) },
	{ "alignment", FLIP(WALKER, 3, 32) },
	{ "alignment", WITHOUT(WALKER), .inserted = { 4, { 0x14000002, RESULT_AT + 32 } } },
	{ "no-stall", .inserted = PIPE_CONTROL(WRITE_TIMESTAMP, SIGNAL_AT), .model = "icl" },
	{ "no-stall", .inserted = VFE_STATE },
	{ "no-stall", .inserted = BASE_ADDRESSES },
	{ "no-stall", .inserted = SELECT_3D },
	{ "no-stall", .inserted = L3_WITH_SLM },
	{ "no-stall", .inserted = { 4, { 0x12000002, 0x2290, SIGNAL_AT } } },
	{ "no-flush", FLIP(SIGNAL, 1, DC_FLUSH) },
	{ "no-flush", FLIP(SIGNAL, 1, DC_FLUSH), .inserted = PIPE_CONTROL(DC_FLUSH, 0) }, /* Too early. */
	{ "no-flush", .inserted = { 7, { 0x7a000004, CS_STALL, [6] = 0x69040300 } } },
	{ "no-media-flush", .inserted = DESCRIPTOR_LOAD },
	{ "wrong-pipeline", WITHOUT(SELECT) },
	{ "wrong-pipeline", FLIP(SELECT, 0, 0x300) },
	{ "wrong-pipeline", WITHOUT(WALKER), .inserted = { 22, { 0x61010014 } }, .model = "tgl" },
	{ "no-base-address", WITHOUT(BASES) },
	{ "heap-bound", FLIP(WALKER, 3, PAGE) },
	{ "no-vfe-state", WITHOUT(VFE) },
	{ "vfe-range", FLIP(VFE, 1, 12) },
	{ "vfe-range", FLIP(VFE, 3, 1 << 8) },
	{ "vfe-range", FLIP(VFE, 3, 1 << 26) },
	{ "no-descriptor", WITHOUT(LOAD) },
	{ "group-size", FLIP(DESCRIPTOR, 6, 1) },
	{ "group-size", FLIP(VFE, 3, 167 << 16) },
	{ "execution-mask", FLIP(WALKER, 13, 0xff) },
	{ "execution-mask", FLIP(WALKER, 14, 1) },
	{ "indirect-length", FLIP(DESCRIPTOR, 7, 2) },
	{ "slm-size", FLIP(DESCRIPTOR, 6, 8 << 16) },
	{ "slm-size", FLIP(L3, 2, 1) },
	{ "no-perf-stream", WITHOUT(WALKER), .inserted = { 4, { 0x14000002, RESULT_AT } } },
	{ "not-modelled", FLIP(WALKER, 0, 1 << 10) },
	{ "not-modelled", FLIP(SIGNAL, 1, WRITE_TIMESTAMP) }, /* Makes it the depth count. */
	{ "not-modelled", WITHOUT(WALKER), .inserted = { 4, { 0x12000002, 0x2030, SIGNAL_AT } } },
	{ "coherent-mode", WITHOUT(MODE), .model = "tgl" },
	{ "hang", .kernel = ENDLESS, .hangcheck_ms = "50" },
	/* The heartbeat asks for the engine after three eighths of the limit. */
	{ "preempt-timeout", .kernel = ENDLESS, .hangcheck_ms = "2000", .preempt_timeout_ms = "1" },
	{ "no-save-area", FLIP(PREEMPTION, 2, 2), .kernel = ENDLESS, .hangcheck_ms = "2000" },
	{ "stale-texture", .inserted = TWO_THREADS },
	{ "surface-layout", FLIP(SURFACE, 8, 2) },
	{ "surface-layout", FLIP(SURFACE, 3, 1) },
	{ "surface-layout", FLIP(SURFACE, 0, 1 << 16) },
	{ "surface-format", FLIP(SURFACE, 0, 6U << 29) },
	/* Only the thread with an odd id reaches the barrier. */
	{ "hang", .kernel = "(W) and (1) (eq)f0.0 null<1>:ud r0.5<0;1,0>:ud 1:ud\n(W&f0.0) jmpi OUT\n" BARRIER
	                    "OUT:\n" END_THREAD },
	{ "no-barrier", FLIP(DESCRIPTOR, 6, 1 << 21), .kernel = BARRIER END_THREAD },
	{ "slm-bound",
	  .kernel = "(W) mov (1) r10.0<1>:ud 1024:ud\n(W) send (1) null r10 0xC 0x04026EFE\n" END_THREAD },
	{ "scratch-bound", .kernel = "(W) send (8) r10 r0 0xA 0x021C0020\n" END_THREAD },
	{ "message-length", .kernel = PREPARE "(W) send (1) null r10 0xC 0x040681FF\n" END_THREAD },
	{ "unknown-message", .kernel = "(W) send (8) r10 r0 0x2 0x02421000\n" END_THREAD },
	{ "unknown-instruction", .kernel = "dp4 (8) r2.0<1>:f r3.0<8;8,1>:f r4.0<8;8,1>:f\n" END_THREAD },
	{ "unknown-instruction", .kernel = PREPARE }, /* Runs off its end. */
	{ "unknown-instruction", FLIP(DESCRIPTOR, 0, 1024) },
	{ "bad-jump", .kernel = "(W) mov (1) r2.0<1>:d 4:d\n(W) jmpi r2.0<0;1,0>:d\n" END_THREAD },
};

static void write_batch(struct rig *rig, const struct change *change, unsigned gen)
{
	struct packet packets[STEPS];
	uint32_t *at = rig->memory[BATCH];

	memcpy(packets, right_batch, sizeof packets);
	if (gen < 12)
		packets[MODE].count = 0;
	if (gen > 9) {
		packets[BASES].count += 3;
		packets[BASES].dw[0] += 3;
		packets[L3].count = 0;
	}
	packets[INSERTED] = change->inserted;
	if (change->dword == OMIT)
		packets[change->step].count = 0;
	else
		packets[change->step].dw[change->dword] ^= change->flipped;
	for (int step = BASES; step <= END; at += packets[step++].count)
		memcpy(at, packets[step].dw, packets[step].count * sizeof *at);
	memcpy(rig->memory[STATE], packets[DESCRIPTOR].dw, sizeof packets[DESCRIPTOR].dw);
	rig->memory[STATE][TABLE_OFFSET / sizeof *at] = SURFACE_OFFSET;
	memcpy(rig->memory[STATE] + SURFACE_OFFSET / sizeof *at, packets[SURFACE].dw,
	       sizeof packets[SURFACE].dw);
	rig->memory[STATE][DATA_OFFSET / sizeof *at] = RESULT_AT;
}

struct outcome {
	uint32_t stored, signal, hangs;
	const char *complaints;
};

static struct outcome run(const struct change *change)
{
	const char *model = change->model ? change->model : "skl";
	unsigned gen = !strcmp(model, "skl") ? 9 : !strcmp(model, "icl") ? 11 : 12;
	struct rig rig;

	if (change->preempt_timeout_ms)
		setenv("CHRONOCL_SIM_PREEMPT_TIMEOUT_MS", change->preempt_timeout_ms, true);
	rig_open(&rig, model, change->hangcheck_ms ? "CHRONOCL_SIM_HANGCHECK_MS" : NULL,
	         change->hangcheck_ms);
	unsetenv("CHRONOCL_SIM_PREEMPT_TIMEOUT_MS");
	rig_load_kernel(&rig, gen,
	                change->kernel ? change->kernel
	                : gen == 12    ? GEN12_KERNEL
	                               : PREPARE LOAD_TEXEL BARRIER STORE END_THREAD);
	write_batch(&rig, change, gen);
	int error = rig_submit(&rig) || rig_wait(&rig, -1);
	const struct outcome outcome = { rig.memory[RESULT][0],
		                         rig.memory[RESULT][(SIGNAL_AT - RESULT_AT) / 4],
		                         rig_reset_stats(&rig).batch_active, rig_complaints() };
	rig_close(&rig);
	assert_int_equal(error, 0);
	return outcome;
}

TEST(right_batch_runs_on_every_generation)
{
	for (const char **model = (const char *[]){ "skl", "icl", "tgl", "adln", NULL }; *model; model++) {
		struct outcome outcome = run(&(struct change){ .model = *model });

		assert_string_equal(outcome.complaints, "");
		assert_int_equal(outcome.stored, KERNEL_VALUE);
		assert_int_equal(outcome.signal, SIGNAL_VALUE);
		assert_int_equal(outcome.hangs, 0);
	}
}

TEST(only_gen9_and_alder_lake_n_need_a_stall_before_a_post_sync_write)
{
	assert_string_equal(run(&(struct change){ WITHOUT(STALL), .model = "icl" }).complaints, "");
	assert_string_equal(run(&(struct change){ WITHOUT(STALL), .model = "tgl" }).complaints, "");
	assert_non_null(strstr(run(&(struct change){ WITHOUT(STALL), .model = "adln" }).complaints,
	                       "workaround: Wa_14014966230"));
}

TEST(each_broken_rule_faults_by_its_name)
{
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		struct outcome outcome = run(&changes[i]);
		char start[64];

		snprintf(start, sizeof start, "software i915: %s: ", changes[i].rule);
		if (strncmp(outcome.complaints, start, strlen(start)) != 0)
			fail_msg("change %zu should break %s, but gave '%s'", i, changes[i].rule,
			         outcome.complaints);
		assert_int_equal(outcome.hangs, 1);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(right_batch_runs_on_every_generation),
		cmocka_unit_test(only_gen9_and_alder_lake_n_need_a_stall_before_a_post_sync_write),
		cmocka_unit_test(each_broken_rule_faults_by_its_name),
	};

	return run_cl_tests(tests, argc, argv);
}
