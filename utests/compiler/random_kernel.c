#include "random_kernel.h"

#include "util/macros.h"

#include <stdio.h>

enum { VARIABLES = 5, DEEPEST = 3 };

struct generator {
	struct rng *rng;
	FILE *out;
	bool uses_groups;
	bool may_return;       /* Leaving early rules barriers out. */
	unsigned vector_share; /* Of 16. */
};

/* Where a statement stands. */
struct scope {
	unsigned depth, loops;
	bool is_uniform; /* The whole group gets here together. */
	bool may_break;
};

static unsigned pick(struct generator *g, unsigned bound)
{
	return rng_below(g->rng, bound);
}

static void expand(struct generator *g, struct scope scope, const char *text);

static void expand_one_of(struct generator *g, struct scope scope, const char *const *choices, size_t count)
{
	expand(g, scope, choices[pick(g, count)]);
}

#define EXPAND_ONE_OF(g, scope, choices) expand_one_of(g, scope, choices, ARRAY_SIZE(choices))

static const char *const uniforms[] = { "n", "(n >> 1)", "%cu", "u", "in[n + %c]", "%i" };
static const char *const leaves[] = { "%v", "%v", "%v", "x", "y", "id", "%u", "%l" };
static const char *const indices[] = {
	"id + %c",
	"id * 2 + %c",
	"id * 3 + %i",
	"id * 17 + %i",
	"40000 - id - %i",
	"y * n + x + %i",
	"x * n + %i",
	"x * n + y + %i",
	"x * 9 + y",
	"x * n + %c * y",
	"y + %c",
	"clamp((int)x - %c, 0, (int)n)",
	"id %% 77",
	"x / n",
	"y / 2 * n + x / 2",
	"(id + %c) / 4 + %i",
	"(id ^ 3) + (x & ~1u) + %l %% 4",
	"40000 - id / 2",
	"(%l + y * 64) / 16 * n + (%l + 32 * %i) %% 16",
	"(%l + %c) / 8 + (%l & 39) * 2 + (%l & ~7u) + %l %% 24",
	"(uchar)(id + %c)",
	"(size_t)id + (%u & 255)",
	"%v & 4095",
};
static const char *const operations[] = {
	"(%e + %e)",
	"(%e - %e)",
	"(%e * %e)",
	"(%e ^ %e)",
	"(%e >> %e)",
	"(%e / (%e | 1))",
	"(uint)((int)%e %% (int)(%e & 1023 | 2))",
	"(uint)((ulong)%e * %e / (%v | 3ul) >> 3)",
	"(%e / (%u | 1))",
	"(uint)((int)%e / ((int)(%u & 7) - 3 | 1))",
	"(uint)((long)(int)%e %% (%u & 0xffff | 1))",
	"(uint)((ulong)%e * (%e & 0x1ffff) %% 1000003)",
	"(uint)table[%u & 7]",
	"(uint)table[%e & 7]",
	"(uint)letters[%e %% 37]",
	"(uint)(letters + 5)[(%x) & 31]",
	"(uint)weights[2 + %e %% 9]",
	"fold(as_uint4(vload16(0, (global const uchar *)in + (%x))))",
	"as_uint(vload2(0, (global const ushort *)in + (%x)).yx)",
	"fold(vload2(0, in + (%x)).xyyx)",
	"(%b ? %e : %e)",
	"min(%e, %e)",
	"rotate(%e, %e)",
	"popcount(%e)",
	"(uint)(short)%e",
	"(uint)%b",
	"(uint)sqrt((float)(%e & 0xffff))",
	"(uint)(lgamma(%e / 64.0 + 2))",
	"(uint)fmod((float)(%e & 0xfff), 7.0f)",
	"in[%x]",
	"in[%x]",
	"in[%x]",
	"(uint)((global const uchar *)in)[%x]",
	"(uint)((global const ushort *)in)[%x]",
	"(uint)(((global const ulong *)in)[(%x) & 0x7fff] >> 20)",
	"fold(vload4(0, in + (%x)))",
	"fold(vload4(id, in))",
	"fold(convert_uint4(vload4(id, (global const uchar *)in)))",
	"fold(vload3(id, in).xyzx)",
	"(in[id * 2] ^ 3 * in[id * 2 + 1])",
	"(x > 0 ? in[(uint)(x - 1)] : %v)",
	"own[%u & 7]",
	"own[%v & 7]",
	"(uint)((uchar *)own)[%e & 31]",
};
static const char *const conditions[] = {
	"(%e & 1)", "(%e %% 5 < 2)", "(%v < %v)",  "(x < %c)",   "(x >= %u %% 40)",   "(y != 1)",
	"(%u & 2)", "(id != %c)",    "(%b && %b)", "(%b || %b)", "((int)x - 9 < %c)", "(%l < %c)",
};
static const char *const simple_statements[] = {
	"%v = %e;",
	"%v += %e;",
	"%v ^= %e;",
	"own[%e & 7] = %e;",
	"own[%u & 7] += %e;",
	"out[items * (5 + %c %% 3) + id] += %e;",
	"out[items * 9 - 1 - id] ^= %e;",
	"vstore4((uint4)(%e, %e, %v, %v), id, out + items * 9);",
	"vstore3((uint3)(%e, %v, %v), id, out + items * 13);",
	"out[items * 16 + id * 2] = %e; out[items * 16 + id * 2 + 1] = %v;",
	"out[items * 18 + id * 4 + (%v & 3)] += %e;",
	"((global uchar *)(out + items * 22))[id] += %e;",
	"((global ushort *)(out + items * 23))[id * 2] += %e;",
	"vstore4(convert_uchar4(w + %e), id, (global uchar *)(out + items * 24));",
	("vstore8((uchar)%e + (uchar8)(1, 2, 3, 4, 5, 6, 7, 8), 0,"
	 " (global uchar *)(out + items * 25 + id * 8) + (%v & 15));"),
	"row[%c & 7] += %e; row[%c & 7] = row[%c & 7] ^ in[id * 5 + %c %% 5]; row[%c & 7] -= row[%u & 7];",
	"out[items * 33 + x * (uint)get_global_size(1) + y] += %e;",
	"((global uchar *)(out + items * 34))[x * (uint)get_global_size(1) + y] = %e;",
	"atomic_add(&sums[%e & 7], %e);",
	"atomic_max(&sums[8], %e);",
	"atomic_xor(&sums[9], atomic_inc(&sums[10]));",
};
/* Kernels made mostly of these keep their vectors whole. */
static const char *const vector_statements[] = {
	"w = w * 3 + vload4(id + %c, in) - (w >> 5);",
	"w ^= vload4(0, in + (%x)) * (w | 1) + w;",
	"w = select(w + 1, w.yzwx * 5, (w & 16) > 0) + rotate(w, (uint4)7);",
	"w = max(w, (uint4)%v) / (w %% 9 + 1) + as_uint4(as_ushort8(w) * (ushort)3);",
	"quads[%u & 3] += w * w; w -= quads[%l & 3] ^ 9;",
	"vstore4(w * w + 2, id, out + items * 9);",
	"w = convert_uint4(sqrt(convert_float4(w & 0xffff))) + w * 9;",
	"w.y += %v; w = (w << 3) - (w ^ 77) * 5;",
};
static const char *const nested_statements[] = {
	"if (%b) {%d}",
	"if (%b) {%d} else {%d}",
	"if (%u & 1) {%s} else {%s}",
	"switch (%e & 3) { case 0: {%w} case 1: {%w} break; default: {%w} }",
	"for (uint %j = 0, end = %u %% 11; %j < end; %j++) {%U}",
	"for (uint %j = 0, end = %e & 7; %j < end; %j++) {%D}",
	"for (uint %j = x & 3; %j < 9; %j += 2) {%D}",
	"for (uint %j = 0; %j < n; %j++) v0 = v0 * 3 + in[id * 29 + %j];",
	"for (uint %j = 1; %j < n %% 9; %j++) row[%j] += row[%j - 1] * 3 + in[id * 9 + %j];",
	("for (uint %j = 0; %j < n; %j++)"
	 " ((global uchar *)row)[%j] = v2 += ((global const uchar *)in)[id * 31 + %j];"),
	"for (uint %j = 0; %j < n; %j++) v3 += in[x * n + %j] * in[y * n + %j];",
	"{ global const uint *p = in + id; for (uint %j = 0; %j < n %% 7; %j++, p += n) {v1 += *p; %U} }",
};

static void statement(struct generator *g, struct scope scope)
{
	unsigned choice = pick(g, 20);
	if (choice < 8 && scope.depth < DEEPEST) {
		scope.depth++;
		EXPAND_ONE_OF(g, scope, nested_statements);
	} else if (choice < 11 && scope.is_uniform && g->uses_groups && !g->may_return) {
		expand(g, scope,
		       "shared[lid] = %e; barrier(CLK_LOCAL_MEM_FENCE);"
		       "if (%b) %v += shared[(lid + %c) %% size]; if (lid > 0) %v ^= shared[lid - 1];"
		       "barrier(CLK_LOCAL_MEM_FENCE);");
	} else if (choice < 11 && scope.may_break) {
		expand(g, scope, pick(g, 2) ? "if (%b) break;" : "if (%b) continue;");
	} else if (choice == 11 && g->may_return) {
		expand(g, scope, pick(g, 2) ? "if (%b && %b) return;" : "if (%b && %b) goto done;");
	} else if (pick(g, 16) < g->vector_share) {
		EXPAND_ONE_OF(g, scope, vector_statements);
		EXPAND_ONE_OF(g, scope, vector_statements);
	} else {
		EXPAND_ONE_OF(g, scope, simple_statements);
	}
}

/* s: statements; d: divergent ones; w: in a switch; U and D: the body of a uniform or a divergent loop. */
static void statements(struct generator *g, struct scope scope, char kind)
{
	bool is_loop = kind == 'U' || kind == 'D';
	scope.loops += is_loop;
	/* A loop has barriers or breaks, not both. */
	scope.is_uniform &= kind == 's' || (kind == 'U' && pick(g, 2));
	scope.may_break = is_loop ? !scope.is_uniform : scope.may_break && kind != 'w';
	for (unsigned count = 1 + pick(g, 3); count--;) {
		fprintf(g->out, "\n%*s", 2 * (int)scope.depth, "");
		statement(g, scope);
	}
}

/* The text is a grammar rule: % and a letter stand for something random. */
static void expand(struct generator *g, struct scope scope, const char *text)
{
	for (; *text; text++) {
		if (*text != '%') {
			fputc(*text, g->out);
			continue;
		}
		switch (*++text) {
		case '%': fputc('%', g->out); break;
		case 'c': fprintf(g->out, "%u", pick(g, 24)); break;
		case 'v': fprintf(g->out, "v%u", pick(g, VARIABLES)); break;
		case 'j': fprintf(g->out, "i%u", scope.loops); break;
		case 'i': fprintf(g->out, scope.loops ? "i%u" : "%uu", pick(g, scope.loops)); break;
		case 'l': fputs(g->uses_groups ? "lid" : "x", g->out); break;
		case 'u': EXPAND_ONE_OF(g, scope, uniforms); break;
		case 'x': EXPAND_ONE_OF(g, scope, indices); break;
		case 'b': EXPAND_ONE_OF(g, scope, conditions); break;
		case 'e':
			if (pick(g, 5) < 3)
				EXPAND_ONE_OF(g, scope, leaves);
			else
				EXPAND_ONE_OF(g, scope, operations);
			break;
		default: statements(g, scope, *text);
		}
	}
}

char *random_kernel(struct rng *rng, bool uses_groups)
{
	char *source = NULL;
	size_t size;
	struct generator g = { rng, open_memstream(&source, &size), uses_groups, rng_below(rng, 3) == 0,
		               .vector_share = 1 };
	if (!rng_below(rng, 3))
		g.vector_share = 15;
	if (!g.out)
		return NULL;
	struct scope scope = { .is_uniform = true };
	fputs("constant char letters[] = \"the quick brown fox jumps over a lazy dog\";\n"
	      "constant float weights[] = { 3, 1, 4, 15, 9, 26, 5, 35, 8, 97, 93 };\n"
	      "uint fold(uint4 v) { return v.x + 3 * v.y + 5 * v.z + 7 * v.w; }\n"
	      "kernel void k(global uint *out, global const uint *in, global uint *sums, uint n) {\n"
	      "uint x = get_global_id(0) - get_global_offset(0), y = get_global_id(1);\n",
	      g.out);
	fputs(rng_below(rng, 4) ? "uint id = y * get_global_size(0) + x;\n"
	                        : "uint id = x * get_global_size(1) + y;\n",
	      g.out);
	fputs("uint items = get_global_size(0) * get_global_size(1), own[8] = { 1, 2, 3 };\n"
	      "uint v0 = in[id], v1 = x, v2 = n, v3 = y, v4 = 0, u = n * 7;\n"
	      "uint4 w = vload4(id, in), quads[4] = { 0 };\n"
	      "global uint *row = out + items * 25 + id * 8; int table[8] = { 0, -1, 0, 5 };\n",
	      g.out);
	if (uses_groups)
		fprintf(g.out,
		        "local uint shared[%d]; u += get_group_id(0);\n"
		        "uint lid = get_local_linear_id(), size = get_local_size(0) * get_local_size(1);\n",
		        RANDOM_MAX_GROUP);
	expand(&g, scope, "%s%s\ndone: v4 += fold(w);\n");
	for (unsigned i = 0; i < VARIABLES; i++)
		fprintf(g.out, "out[items * %u + id] = v%u;\n", i, i);
	fputs("}\n", g.out);
	fclose(g.out);
	return source;
}
