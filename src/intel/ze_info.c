/* The kernels' descriptions in a zebin. A missing node reads as an empty list, "" or 0. */
#include "intel/zebin.h"

#include "intel/libraries.h"

#include <stdio.h>
#include <stdlib.h>

/* Holds the functions that are called rather than inlined. It is not the program's. */
#define SYMBOL_TABLE_KERNEL "Intel_Symbol_Table_Void_Program"

enum { MAX_ARGUMENT_BYTES = 1 << 20, MAX_ATTRIBUTE_BYTES = 320 };

struct parser {
	struct zebin *zebin;
	yaml_document_t document;
};

static const yaml_node_t *node_at(struct parser *parser, int index)
{
	return libyaml.yaml_document_get_node(&parser->document, index);
}

static const char *text_of(const yaml_node_t *node)
{
	return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static uint32_t number_of(const char *text)
{
	return min_u64(strtoull(text, NULL, 10), INT32_MAX);
}

static const yaml_node_t *member(struct parser *parser, const yaml_node_t *map, const char *key)
{
	if (!map || map->type != YAML_MAPPING_NODE)
		return NULL;
	for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top;
	     pair++)
		if (!strcmp(text_of(node_at(parser, pair->key)), key))
			return node_at(parser, pair->value);
	return NULL;
}

static const char *text(struct parser *parser, const yaml_node_t *map, const char *key)
{
	return text_of(member(parser, map, key));
}

static uint32_t number(struct parser *parser, const yaml_node_t *map, const char *key)
{
	return number_of(text(parser, map, key));
}

static bool is(struct parser *parser, const yaml_node_t *map, const char *key, const char *value)
{
	return !strcmp(text(parser, map, key), value);
}

static size_t length_of(const yaml_node_t *list)
{
	return list && list->type == YAML_SEQUENCE_NODE
	               ? list->data.sequence.items.top - list->data.sequence.items.start
	               : 0;
}

static const yaml_node_t *element(struct parser *parser, const yaml_node_t *list, size_t index)
{
	return index < length_of(list) ? node_at(parser, list->data.sequence.items.start[index]) : NULL;
}

static const char *keep(struct parser *parser, const char *start, size_t length)
{
	char *copy = zebin_allocate(parser->zebin, length + 1, 1);

	return copy ? memcpy(copy, start, length) : NULL;
}

static enum kernel_arg_kind argument_kind(struct parser *parser, const yaml_node_t *node, const char *type)
{
	if (!is(parser, node, "access_qualifier", "NONE"))
		return KERNEL_ARG_IMAGE;
	if (!strcmp(type, "sampler_t"))
		return KERNEL_ARG_SAMPLER;
	if (is(parser, node, "address_qualifier", "__global"))
		return KERNEL_ARG_GLOBAL;
	if (is(parser, node, "address_qualifier", "__constant"))
		return KERNEL_ARG_CONSTANT;
	return is(parser, node, "address_qualifier", "__local") ? KERNEL_ARG_LOCAL : KERNEL_ARG_VALUE;
}

static uint32_t argument_access(const char *access)
{
	if (strstr(access, "read_only"))
		return CL_KERNEL_ARG_ACCESS_READ_ONLY;
	if (strstr(access, "write_only"))
		return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
	return strstr(access, "read_write") ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_NONE;
}

/* A type comes with its size, as in "float4;16". */
static bool read_argument(struct parser *parser, const yaml_node_t *node, struct kernel_arg_info *argument)
{
	const char *name = text(parser, node, "name"), *type = text(parser, node, "type_name");
	const char *qualifiers = text(parser, node, "type_qualifiers"), *size = strchrnul(type, ';');

	argument->name = keep(parser, name, strlen(name));
	argument->type_name = keep(parser, type, size - type);
	if (!argument->name || !argument->type_name)
		return false;
	argument->kind = argument_kind(parser, node, argument->type_name);
	argument->access = argument_access(text(parser, node, "access_qualifier"));
	argument->qualifiers = (strstr(qualifiers, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
	                       (strstr(qualifiers, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
	                       (strstr(qualifiers, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
	argument->size =
		argument->kind == KERNEL_ARG_VALUE ? number_of(size + (*size == ';')) : sizeof(uint64_t);
	return true;
}

static bool read_arguments(struct parser *parser, const yaml_node_t *root, struct kernel_info *info)
{
	const yaml_node_t *kernels = member(parser, root, "kernels_misc_info"), *list = NULL;

	for (size_t i = 0; i < length_of(kernels); i++)
		if (is(parser, element(parser, kernels, i), "name", info->name))
			list = member(parser, element(parser, kernels, i), "args_info");
	info->arg_count = length_of(list);
	if (!(info->args = zebin_allocate(parser->zebin, info->arg_count, sizeof *info->args)))
		return false;
	for (uint32_t i = 0; i < info->arg_count; i++) {
		if (!read_argument(parser, element(parser, list, i), &info->args[i]))
			return false;
		info->args[i].offset = info->args_bytes;
		info->args_bytes += align_up(info->args[i].size, 8);
		if (info->args_bytes > MAX_ARGUMENT_BYTES)
			return zebin_refuse(parser->zebin, "the arguments of %s are too large", info->name);
	}
	return true;
}

static bool read_attributes(struct parser *parser, const yaml_node_t *node, struct kernel_info *info)
{
	static const char *const names[] = { "reqd_work_group_size", "work_group_size_hint", "vec_type_hint",
		                             "intel_reqd_sub_group_size" };
	char all[MAX_ATTRIBUTE_BYTES] = "";
	int length = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const yaml_node_t *value = member(parser, member(parser, node, "user_attributes"), names[i]);

		if (length_of(value))
			length += snprintf(all + length, sizeof all - length, " %s(%.10s,%.10s,%.10s)",
			                   names[i], text_of(element(parser, value, 0)),
			                   text_of(element(parser, value, 1)),
			                   text_of(element(parser, value, 2)));
		else if (value)
			length += snprintf(all + length, sizeof all - length, " %s(%.32s)", names[i],
			                   text_of(value));
	}
	return (info->attributes = keep(parser, all + 1, length ? length - 1 : 0));
}

static bool find_payload_kind(struct parser *parser, const yaml_node_t *node, enum payload_kind *kind)
{
	static const struct {
		const char *name;
		enum payload_kind kind;
	} kinds[] = {
		{ "global_id_offset", PAYLOAD_GLOBAL_OFFSET },
		{ "global_size", PAYLOAD_GLOBAL_SIZE },
		{ "local_size", PAYLOAD_LOCAL_SIZE },
		{ "enqueued_local_size", PAYLOAD_ENQUEUED_LOCAL_SIZE },
		{ "group_count", PAYLOAD_GROUP_COUNT },
		{ "work_dimensions", PAYLOAD_DIMENSIONS },
		{ "private_base_stateless", PAYLOAD_PRIVATE_BASE },
		{ "printf_buffer", PAYLOAD_PRINTF_BUFFER },
		{ "arg_byvalue", PAYLOAD_VALUE },
		{ "arg_bypointer", PAYLOAD_BUFFER },
		{ "buffer_address", PAYLOAD_BUFFER },
		{ "buffer_offset", PAYLOAD_ZERO },
		{ "buffer_size", PAYLOAD_BUFFER_SIZE },
		{ "const_base", PAYLOAD_CONSTANT_BASE },
		{ "global_base", PAYLOAD_VARIABLE_BASE },
		{ "implicit_arg_buffer", PAYLOAD_IMPLICIT_ARGUMENTS },
		{ "image_width", PAYLOAD_IMAGE_WIDTH },
		{ "image_height", PAYLOAD_IMAGE_HEIGHT },
		{ "image_depth", PAYLOAD_IMAGE_DEPTH },
		{ "image_array_size", PAYLOAD_IMAGE_LAYERS },
		{ "image_channel_data_type", PAYLOAD_IMAGE_CHANNEL_TYPE },
		{ "image_channel_order", PAYLOAD_IMAGE_CHANNEL_ORDER },
		{ "image_num_mip_levels", PAYLOAD_ZERO },
		{ "image_num_samples", PAYLOAD_ZERO },
		{ "sampler_address", PAYLOAD_SAMPLER_ADDRESSING },
		{ "sampler_normalized", PAYLOAD_SAMPLER_NORMALIZED },
		{ "sampler_snap_wa", PAYLOAD_SAMPLER_SNAPS },
	};
	const char *name = text(parser, node, "arg_type");

	if (is(parser, node, "addrmode", "bindless") || member(parser, node, "bti_value"))
		return zebin_refuse(parser->zebin,
		                    "a kernel needs a surface for '%s' that this driver cannot give", name);
	/* Images and samplers go by their tables, and the code reaches no buffer through a surface. */
	*kind = PAYLOAD_ZERO;
	if (is(parser, node, "addrmode", "stateful"))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(name, kinds[i].name)) {
			*kind = is(parser, node, "addrmode", "slm") ? PAYLOAD_LOCAL : kinds[i].kind;
			return true;
		}
	}
	return zebin_refuse(parser->zebin, "a kernel needs '%s', which this driver cannot give it", name);
}

static bool argument_suits(const struct payload_item *item, const struct kernel_info *info)
{
	if (item->argument >= info->arg_count)
		return false;
	const struct kernel_arg_info *argument = &info->args[item->argument];

	switch (item->kind) {
	case PAYLOAD_VALUE: return item->source_offset < argument->size;
	case PAYLOAD_LOCAL: return argument->kind == KERNEL_ARG_LOCAL;
	case PAYLOAD_BUFFER:
	case PAYLOAD_BUFFER_SIZE:
		return argument->kind == KERNEL_ARG_GLOBAL || argument->kind == KERNEL_ARG_CONSTANT;
	default:
		return argument->kind ==
		       (item->kind < PAYLOAD_SAMPLER_ADDRESSING ? KERNEL_ARG_IMAGE : KERNEL_ARG_SAMPLER);
	}
}

static bool read_payload(struct parser *parser, const yaml_node_t *list, struct gpu_kernel *kernel,
                         struct kernel_info *info)
{
	kernel->item_count = length_of(list);
	if (!(kernel->items = zebin_allocate(parser->zebin, kernel->item_count, sizeof *kernel->items)))
		return false;
	for (uint32_t i = 0; i < kernel->item_count; i++) {
		const yaml_node_t *node = element(parser, list, i);
		struct payload_item *item = &kernel->items[i];

		*item = (struct payload_item){
			.offset = number(parser, node, "offset"),
			.size = number(parser, node, "size"),
			.argument = number(parser, node, "arg_index"),
			.source_offset = number(parser, node, "source_offset"),
		};
		if (!find_payload_kind(parser, node, &item->kind))
			return false;
		if (item->offset + item->size > MAX_CROSS_THREAD_BYTES ||
		    (item->kind >= PAYLOAD_VALUE && !argument_suits(item, info)))
			return zebin_refuse(parser->zebin, "the payload of %s does not fit its arguments",
			                    info->name);
		kernel->cross_thread_bytes =
			max_u64(kernel->cross_thread_bytes, align_up(item->offset + item->size, GRF_BYTES));
		info->traits |= item->kind == PAYLOAD_PRINTF_BUFFER ? KERNEL_PRINTS : 0;
		kernel->has_implicit_arguments |= item->kind == PAYLOAD_IMPLICIT_ARGUMENTS;
	}
	return true;
}

static bool is_argument_of_kind(const struct kernel_info *info, uint32_t index, enum kernel_arg_kind kind)
{
	return index < info->arg_count && info->args[index].kind == kind;
}

static bool read_images(struct parser *parser, const yaml_node_t *list, struct gpu_kernel *kernel,
                        const struct kernel_info *info)
{
	if (!(kernel->images = zebin_allocate(parser->zebin, length_of(list), sizeof *kernel->images)))
		return false;
	for (size_t i = 0; i < length_of(list); i++) {
		const yaml_node_t *node = element(parser, list, i);
		const struct image_binding image = { number(parser, node, "bti_value"),
			                             number(parser, node, "arg_index") };

		if (!is_argument_of_kind(info, image.argument, KERNEL_ARG_IMAGE))
			continue;
		if (image.index >= MAX_BINDINGS || kernel->image_count == MAX_BINDINGS)
			return zebin_refuse(parser->zebin, "%s has too many images and buffers", info->name);
		kernel->images[kernel->image_count++] = image;
		kernel->binding_count = max_u64(kernel->binding_count, image.index + 1);
	}
	return true;
}

static struct sampler_modes inline_sampler_modes(struct parser *parser, const yaml_node_t *node)
{
	/* In the order of OpenCL's numbers. */
	static const char *const addressing[] = { "none", "clamp_edge", "clamp_border", "repeat", "mirror" };
	struct sampler_modes modes = {
		.addressing = CL_ADDRESS_NONE,
		.filter = is(parser, node, "filtermode", "linear") ? CL_FILTER_LINEAR : CL_FILTER_NEAREST,
		.normalized = is(parser, node, "normalized", "true"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(addressing); i++)
		if (is(parser, node, "addrmode", addressing[i]))
			modes.addressing += i;
	return modes;
}

/* Those that are arguments are listed with the payload. */
static bool read_samplers(struct parser *parser, const yaml_node_t *description, struct gpu_kernel *kernel,
                          const struct kernel_info *info)
{
	const yaml_node_t *inline_list = member(parser, description, "inline_samplers");
	const yaml_node_t *payload = member(parser, description, "payload_arguments");
	size_t inline_count = length_of(inline_list), most = inline_count + length_of(payload);

	if (!(kernel->samplers = zebin_allocate(parser->zebin, most, sizeof *kernel->samplers)))
		return false;
	for (size_t i = 0; i < most; i++) {
		bool is_inline = i < inline_count;
		const yaml_node_t *node = is_inline ? element(parser, inline_list, i)
		                                    : element(parser, payload, i - inline_count);
		const struct sampler_binding sampler = { .index = number(parser, node, "sampler_index"),
			                                 .is_inline = is_inline,
			                                 .modes = inline_sampler_modes(parser, node),
			                                 .argument = number(parser, node, "arg_index") };

		if (!member(parser, node, "sampler_index"))
			continue;
		if (sampler.index >= MAX_SAMPLERS)
			return zebin_refuse(parser->zebin, "%s has over %d samplers", info->name,
			                    MAX_SAMPLERS);
		if (!is_inline && !is_argument_of_kind(info, sampler.argument, KERNEL_ARG_SAMPLER))
			return zebin_refuse(parser->zebin, "the samplers of %s do not fit its arguments",
			                    info->name);
		kernel->samplers[kernel->sampler_count++] = sampler;
	}
	return true;
}

/* A list that does not name each dimension once only says which of them the code uses. */
static void read_walk_order(struct parser *parser, const yaml_node_t *list, struct gpu_kernel *kernel)
{
	uint32_t named = 0;

	for (size_t i = 0; i < 3; i++) {
		kernel->walk_order[i] = min_u64(number_of(text_of(element(parser, list, i))), 3);
		named |= 1U << kernel->walk_order[i];
	}
	for (size_t i = 0; named != 7 && i < 3; i++)
		kernel->walk_order[i] = i;
}

static void add_needs(struct parser *parser, const yaml_node_t *environment, struct gpu_kernel *kernel)
{
	kernel->has_barrier |= number(parser, environment, "barrier_count") > 0;
	kernel->splits_fused_eus |= is(parser, environment, "require_disable_eufusion", "true");
}

/* Nothing says which functions a kernel calls, so one that calls any gets what they all need. */
static void read_needs(struct parser *parser, const yaml_node_t *root, const yaml_node_t *environment,
                       struct gpu_kernel *kernel)
{
	const yaml_node_t *functions = member(parser, root, "functions");

	add_needs(parser, environment, kernel);
	if (!is(parser, environment, "has_stack_calls", "true"))
		return;
	for (size_t i = 0; i < length_of(functions); i++)
		add_needs(parser, member(parser, element(parser, functions, i), "execution_env"), kernel);
}

/* Each dimension's ids are 16 bits a lane, in whole registers. */
static bool read_local_ids(struct parser *parser, const yaml_node_t *list, struct gpu_kernel *kernel)
{
	const yaml_node_t *node = element(parser, list, 0);

	kernel->local_id_dimensions = number(parser, node, "size") / max_u64(2 * kernel->simd, GRF_BYTES);
	if (length_of(list) > 1 || (node && !is(parser, node, "arg_type", "local_id")) ||
	    kernel->local_id_dimensions > 3)
		return zebin_refuse(parser->zebin, "a kernel needs more for each thread than its local ids");
	return true;
}

static void read_thread_memory(struct parser *parser, const yaml_node_t *list, struct gpu_kernel *kernel)
{
	for (size_t i = 0; i < length_of(list); i++) {
		const yaml_node_t *node = element(parser, list, i);
		uint64_t lanes = is(parser, node, "is_simt_thread", "true") ? kernel->simd : 1;
		uint32_t *total =
			is(parser, node, "type", "scratch") ? &kernel->scratch_bytes : &kernel->private_bytes;

		*total = min_u64(*total + lanes * number(parser, node, "size"), INT32_MAX);
	}
}

static bool read_kernel(struct parser *parser, const yaml_node_t *root, const yaml_node_t *node,
                        struct gpu_kernel *kernel, struct kernel_info *info)
{
	const yaml_node_t *environment = member(parser, node, "execution_env");
	const char *name = text(parser, node, "name");

	if (!(info->name = keep(parser, name, strlen(name))))
		return false;
	kernel->simd = number(parser, environment, "simd_size");
	if (kernel->simd != 8 && kernel->simd != 16 && kernel->simd != 32)
		return zebin_refuse(parser->zebin, "kernel %s has a SIMD width of %u", name, kernel->simd);
	kernel->slm_bytes = number(parser, environment, "slm_size");
	kernel->requires_simd =
		member(parser, member(parser, node, "user_attributes"), "intel_reqd_sub_group_size");
	read_needs(parser, root, environment, kernel);
	read_walk_order(parser, member(parser, environment, "work_group_walk_order_dimensions"), kernel);
	read_thread_memory(parser, member(parser, node, "per_thread_memory_buffers"), kernel);

	info->traits = KERNEL_COOPERATES | KERNEL_SEES_GROUPS;
	info->local_bytes = kernel->slm_bytes;
	info->private_bytes = ((uint64_t)kernel->scratch_bytes + kernel->private_bytes) / kernel->simd;
	for (size_t i = 0; i < 3; i++)
		info->required_size[i] = number_of(
			text_of(element(parser, member(parser, environment, "required_work_group_size"), i)));
	return read_attributes(parser, node, info) && read_arguments(parser, root, info) &&
	       read_payload(parser, member(parser, node, "payload_arguments"), kernel, info) &&
	       read_images(parser, member(parser, node, "binding_table_indices"), kernel, info) &&
	       read_samplers(parser, node, kernel, info) &&
	       read_local_ids(parser, member(parser, node, "per_thread_payload_arguments"), kernel);
}

static bool read_document(struct parser *parser)
{
	struct zebin *zebin = parser->zebin;
	const yaml_node_t *root = node_at(parser, 1), *list = member(parser, root, "kernels");

	if (number(parser, root, "version") != 1)
		return zebin_refuse(zebin, ".ze_info has version '%s', not 1", text(parser, root, "version"));
	zebin->kernels = zebin_allocate(zebin, length_of(list), sizeof *zebin->kernels);
	zebin->infos = zebin_allocate(zebin, length_of(list), sizeof *zebin->infos);
	if (!zebin->kernels || !zebin->infos)
		return false;
	for (size_t i = 0; i < length_of(list); i++) {
		const yaml_node_t *node = element(parser, list, i);

		if (is(parser, node, "name", SYMBOL_TABLE_KERNEL))
			continue;
		if (!read_kernel(parser, root, node, &zebin->kernels[zebin->kernel_count],
		                 &zebin->infos[zebin->kernel_count]))
			return false;
		zebin->kernel_count++;
	}
	return true;
}

bool ze_info_read(struct zebin *zebin, struct span text)
{
	struct parser parser = { .zebin = zebin };
	yaml_parser_t yaml;
	bool valid = false;

	if (!libyaml.yaml_parser_initialize(&yaml)) {
		zebin->out_of_memory = true;
		return false;
	}
	libyaml.yaml_parser_set_input_string(&yaml, text.data, text.size);
	if (libyaml.yaml_parser_load(&yaml, &parser.document)) {
		valid = read_document(&parser);
		libyaml.yaml_document_delete(&parser.document);
	} else {
		zebin->out_of_memory = yaml.error == YAML_MEMORY_ERROR;
		zebin_refuse(zebin, ".ze_info is not YAML: %s",
		             yaml.problem ? yaml.problem : "out of memory");
	}
	libyaml.yaml_parser_delete(&yaml);
	return valid;
}
