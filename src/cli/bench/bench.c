#include "cli/bench/gemv.h"
#include "cli/command.h"
#include "cli/driver.h"
#include "cli/output.h"
#include "cli/table.h"
#include "util/word_list.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum phase { ALLOC, LOAD, CPU, WRITE, KERNEL, READ, FREE, PHASES };
enum {
	OPTIONAL_PHASES = 1 << ALLOC | 1 << LOAD | 1 << FREE,
	DEVICE_PHASES = 1 << WRITE | 1 << KERNEL | 1 << READ,
	/* More columns, and the sums would not be exact. */
	MAX_COLUMNS = 1 << 20,
	MAX_ROWS = 1 << 24,
	MAX_REPETITIONS = 1000000000,
};

static const struct {
	const char *name;
	gemv_phase *run;
} phases[PHASES] = {
	{ "alloc", gemv_alloc },   { "load", gemv_load }, { "cpu", gemv_cpu },   { "write", gemv_write },
	{ "kernel", gemv_kernel }, { "read", gemv_read }, { "free", gemv_free },
};

static const struct {
	const char *key, *label;
	unsigned phases;
} rates[] = {
	{ "host", "host", 1 << CPU },
	{ "kernel", "kernel", 1 << KERNEL },
	{ "device", "write+kernel+read", DEVICE_PHASES },
	{ "with_load", "  +load", DEVICE_PHASES | 1 << LOAD },
	{ "with_alloc", "  +alloc", DEVICE_PHASES | 1 << LOAD | 1 << ALLOC },
	{ "total", "total (+free)", DEVICE_PHASES | OPTIONAL_PHASES },
};

static struct {
	uint64_t rows, columns, sub_devices, warm_up, repetitions, device;
	const char *driver, *inside;
	bool lines, json;
} options = { .rows = 4096, .columns = 4096, .warm_up = 2, .repetitions = 10 };

/* Running figures only, so that memory does not grow with the repetitions. */
struct figure {
	uint64_t count, last, min, max;
	double sum;
};

struct bench {
	struct gemv gemv;
	unsigned repeated; /* A bit for each phase that is timed in every repetition. */
	struct figure times[PHASES], energy, *part_times;
};

static void figure_add(struct figure *figure, uint64_t value)
{
	figure->min = figure->count++ ? min_u64(figure->min, value) : value;
	figure->max = max_u64(figure->max, value);
	figure->last = value;
	figure->sum += value;
}

static double figure_mean(const struct figure *figure)
{
	return figure->count ? figure->sum / figure->count : NAN;
}

static double figure_last(const struct figure *figure)
{
	return figure->count ? (double)figure->last : NAN;
}

static bool parse_inside(const char *list, unsigned *repeated)
{
	*repeated = ((1 << PHASES) - 1) & ~OPTIONAL_PHASES;
	bool ok = true;
	for (struct word_list names = { .rest = list }; ok && word_list_next(&names);) {
		enum phase phase = 0;
		while (phase < PHASES && strcmp(phases[phase].name, names.word) != 0)
			phase++;
		*repeated |= 1 << phase;
		ok = OPTIONAL_PHASES & 1 << phase ||
		     fail("--inside takes any of alloc, load and free, not '%s'", names.word);
	}
	return ok;
}

static bool run_phase(struct bench *bench, enum phase phase, bool timed)
{
	uint64_t ns;
	if (!phases[phase].run(&bench->gemv, &ns))
		return false;
	if (timed)
		figure_add(&bench->times[phase], ns);
	return true;
}

/*
 * Where only one of alloc and free is inside, the other has to run too, untimed. The phases that are
 * outside are timed in a first pass, so that every repetition's line has them.
 */
static bool run_pass(struct bench *bench, unsigned timed, bool first)
{
	bool reallocates = first || bench->repeated & (1 << ALLOC | 1 << FREE);
	for (enum phase phase = 0; phase < PHASES; phase++) {
		bool needed = first || bench->repeated & 1 << phase;
		if (phase == ALLOC || phase == FREE)
			needed = reallocates || (phase == ALLOC && !bench->gemv.parts[0].queue);
		if (needed && !run_phase(bench, phase, timed & 1 << phase))
			return false;
	}
	return gemv_check(&bench->gemv);
}

typedef double figure_reader(const struct figure *figure);

static double rate_ns(const struct bench *bench, size_t rate, figure_reader *read)
{
	double ns = 0;
	for (enum phase phase = 0; phase < PHASES; phase++)
		ns += rates[rate].phases & 1 << phase ? read(&bench->times[phase]) : 0;
	return ns;
}

static double megabytes_per_second(const struct gemv *gemv, double ns)
{
	return 1e3 * sizeof(float) * (gemv->rows * gemv->columns + gemv->rows + gemv->columns) / ns;
}

static double megaops_per_second(const struct gemv *gemv, double ns)
{
	return 1e3 * 2 * gemv->rows * gemv->columns / ns;
}

static double part_percent(const struct bench *bench, cl_uint part, figure_reader *read)
{
	double total = 0;
	for (cl_uint i = 0; i < bench->gemv.part_count; i++)
		total += read(&bench->part_times[i]);
	return 100 * read(&bench->part_times[part]) / total;
}

static void print_line(const struct bench *bench, uint64_t repetition)
{
	const struct gemv *gemv = &bench->gemv;
	printf("repetition=%" PRIu64 " rows=%zu columns=%zu sub_devices=%u", repetition, gemv->rows,
	       gemv->columns, gemv->part_count);
	for (enum phase phase = 0; phase < PHASES; phase++)
		printf(" %s_ns=%" PRIu64, phases[phase].name, bench->times[phase].last);
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		double ns = rate_ns(bench, i, figure_last);
		printf(" %s_mb_per_s=%.6g %s_mop_per_s=%.6g", rates[i].key, megabytes_per_second(gemv, ns),
		       rates[i].key, megaops_per_second(gemv, ns));
	}
	if (gemv->energy_uj != CL_COUNTER_NO_VALUE_CHRONOCL)
		printf(" energy_uj=%" PRIu64, gemv->energy_uj);
	for (cl_uint i = 0; i < gemv->part_count; i++)
		printf(" sub%u_rows=%zu sub%u_kernel_ns=%" PRIu64 " sub%u_percent=%.1f", i,
		       gemv->parts[i].rows, i, gemv->parts[i].kernel_ns, i,
		       part_percent(bench, i, figure_last));
	puts(" check=ok");
}

static void end_table(struct table *table)
{
	putchar('\n');
	table_print(table, stdout);
}

static void print_tables(const struct bench *bench)
{
	const struct gemv *gemv = &bench->gemv;
	if (!device_is_own(gemv->device)) {
		char *title = device_title(gemv->device);
		puts(title);
		free(title);
	}
	printf("gemv: %zu x %zu floats on %u sub-device%s, %" PRIu64
	       " repetition%s, each equal to the host's result\n",
	       gemv->rows, gemv->columns, gemv->part_count, plural(gemv->part_count), options.repetitions,
	       plural(options.repetitions));
	struct table table = { 0 };
	table_cells(&table, "Phase\tTimed\tMean\tMin\tMax");
	for (enum phase phase = 0; phase < PHASES; phase++) {
		const struct figure *time = &bench->times[phase];
		table_end_row(&table);
		table_cell(&table, "%s", phases[phase].name);
		table_cell(&table, bench->repeated & 1 << phase ? "each time" : "once");
		table_cell(&table, "%s", duration_text(figure_mean(time)).text);
		table_cell(&table, "%s", duration_text(time->min).text);
		table_cell(&table, "%s", duration_text(time->max).text);
	}
	end_table(&table);

	table_cells(&table, "Rate of\tMB/s\tMOp/s");
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		table_end_row(&table);
		table_cell(&table, "%s", rates[i].label);
		rate_cell(&table, megabytes_per_second(gemv, rate_ns(bench, i, figure_mean)));
		rate_cell(&table, megaops_per_second(gemv, rate_ns(bench, i, figure_mean)));
	}
	end_table(&table);

	table_cells(&table, "Sub-device\tRows\tKernel\tShare");
	for (cl_uint i = 0; i < gemv->part_count; i++) {
		table_end_row(&table);
		table_cell(&table, "%u", i);
		table_cell(&table, "%zu", gemv->parts[i].rows);
		table_cell(&table, "%s", duration_text(figure_mean(&bench->part_times[i])).text);
		table_cell(&table, "%.1f%%", part_percent(bench, i, figure_mean));
	}
	end_table(&table);

	if (bench->energy.count)
		printf("\nEnergy: %.3g mJ for each kernel phase, system-wide.\n",
		       figure_mean(&bench->energy) / 1000);
	else
		puts("\nEnergy is not available; 'chronocl counters' says why.");
}

static json_t *bench_json(const struct bench *bench)
{
	const struct gemv *gemv = &bench->gemv;
	json_t *times = json_object(), *speeds = json_object(), *parts = json_array();
	for (enum phase phase = 0; phase < PHASES; phase++) {
		const struct figure *time = &bench->times[phase];
		json_put(times, phases[phase].name,
		         json_pack("{s:o, s:o, s:o, s:o}", "times", json_count(time->count), "mean_ns",
		                   json_figure(figure_mean(time)), "min_ns", json_count(time->min), "max_ns",
		                   json_count(time->max)));
	}
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		double ns = rate_ns(bench, i, figure_mean);
		json_put(speeds, rates[i].key,
		         json_pack("{s:o, s:o}", "mb_per_s", json_figure(megabytes_per_second(gemv, ns)),
		                   "mop_per_s", json_figure(megaops_per_second(gemv, ns))));
	}
	for (cl_uint i = 0; i < gemv->part_count; i++)
		json_array_append_new(
			parts, json_pack("{s:o, s:o, s:o}", "rows", json_count(gemv->parts[i].rows),
		                         "kernel_ns", json_figure(figure_mean(&bench->part_times[i])),
		                         "share_percent", json_figure(part_percent(bench, i, figure_mean))));
	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "rows", json_count(gemv->rows), "columns",
	                 json_count(gemv->columns), "repetitions", json_count(options.repetitions), "phases",
	                 times, "rates", speeds, "energy_uj", json_figure(figure_mean(&bench->energy)),
	                 "sub_devices", parts);
}

static bool repeat(struct bench *bench)
{
	if (!run_pass(bench, ~bench->repeated, true))
		return false;
	uint64_t total = options.warm_up + options.repetitions;
	for (uint64_t i = 0; i < total; i++) {
		bool measured = i >= options.warm_up;
		if (!options.lines)
			progress("Measuring", i, total);
		if (!run_pass(bench, measured ? bench->repeated : 0, false))
			return false;
		if (!measured)
			continue;
		for (cl_uint part = 0; part < bench->gemv.part_count; part++)
			figure_add(&bench->part_times[part], bench->gemv.parts[part].kernel_ns);
		if (bench->gemv.energy_uj != CL_COUNTER_NO_VALUE_CHRONOCL)
			figure_add(&bench->energy, bench->gemv.energy_uj);
		if (options.lines)
			print_line(bench, i - options.warm_up + 1);
	}
	progress_end();
	return true;
}

static bool check_usage(const char *name, unsigned *repeated)
{
	if (strcmp(name, "gemv") != 0)
		return fail("there is no benchmark '%s'; did you mean 'gemv'?", name);
	if (options.lines && options.json)
		return fail("give only one of --lines and --json");
	return parse_inside(options.inside, repeated);
}

static int run_bench(int count, char **operands)
{
	(void)count;
	struct bench bench = { .gemv = { .rows = options.rows,
		                         .columns = options.columns,
		                         .part_count = options.sub_devices } };
	if (!check_usage(operands[0], &bench.repeated) || !choose_driver(options.driver))
		return EXIT_USAGE;
	cl_device_id device = open_device(options.device);
	if (!device)
		return EXIT_FAILURE;
	if (!options.sub_devices)
		bench.gemv.part_count = max_u64(
			1, min_u64(options.rows, device_number(device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES)));
	bench.part_times = allocate(bench.gemv.part_count, sizeof *bench.part_times);
	bool ok = gemv_open(&bench.gemv, device) && repeat(&bench);
	if (ok && options.json)
		print_json(bench_json(&bench));
	else if (ok && !options.lines)
		print_tables(&bench);
	gemv_close(&bench.gemv);
	free(bench.part_times);
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct cli_command bench_command = {
	.name = "bench",
	.operands = "gemv",
	.summary = "time each phase of a matrix-vector product over sub-devices",
	.details = "The phases are alloc, load, cpu (the host's own product), write, kernel, read and free.\n"
		   "Alloc, load and free are timed once, unless --inside names them.\n",
	.example = "chronocl bench gemv --rows 1001 --sub-devices 2 --inside alloc,free --lines",
	.options =
		(const struct cli_option[]){
			{ "rows", 'm', OPTION_COUNT, &options.rows, "N", "rows of the matrix (default 4096)",
	                  1, MAX_ROWS },
			{ "columns", 'n', OPTION_COUNT, &options.columns, "N",
	                  "columns of the matrix (default 4096)", 1, MAX_COLUMNS },
			{ "sub-devices", 's', OPTION_COUNT, &options.sub_devices, "N",
	                  "divide the rows among N (default: the most there can be)", 1, 4096 },
			{ "warmup", 'w', OPTION_COUNT, &options.warm_up, "N",
	                  "repetitions before measuring (default 2)", 0, MAX_REPETITIONS },
			{ "repeat", 'r', OPTION_COUNT, &options.repetitions, "N",
	                  "measured repetitions (default 10)", 1, MAX_REPETITIONS },
			{ "inside", 0, OPTION_TEXT, &options.inside, "LIST",
	                  "repeat these too: any of alloc,load,free", 0, 0 },
			{ "lines", 0, OPTION_FLAG, &options.lines, NULL,
	                  "print a key=value line for each repetition", 0, 0 },
			DRIVER_OPTION(options.driver),
			DEVICE_OPTION(options.device),
			JSON_OPTION(options.json),
			{ 0 },
		},
	.min_operands = 1,
	.max_operands = 1,
	.run = run_bench,
};
