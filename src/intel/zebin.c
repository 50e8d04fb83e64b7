#include "intel/zebin.h"

#include "intel/libraries.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
	MACHINE_INTEL_GT = 205,
	MAX_IMAGE_BYTES = 1 << 30,
	SECTION_ALIGNMENT = 128,
	DATA_ALIGNMENT = 4096,
	NOT_LOADED = -1
};
/* The EUs fetch instructions ahead, and constants are read in whole blocks. */
enum { SECTION_PADDING = 512 };
enum relocation_type { RELOCATE_NOTHING, RELOCATE_ADDRESS, RELOCATE_LOW_HALF, RELOCATE_HIGH_HALF };

struct relocation {
	enum relocation_type type;
	uint32_t offset; /* In the image, like the target. */
	uint64_t target;
};

struct section {
	const char *name;
	Elf_Scn *handle;
	GElf_Shdr header;
	int64_t image_offset;
};

struct reader {
	struct zebin *zebin;
	struct span file;
	Elf *elf;
	struct section *sections;
	size_t section_count;
};

void *zebin_allocate(struct zebin *zebin, size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size);

	write_bytes(&zebin->allocations, &memory, sizeof memory);
	if (memory && !zebin->allocations.failed)
		return memory;
	free(memory);
	zebin->out_of_memory = true;
	return NULL;
}

bool zebin_refuse(struct zebin *zebin, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(zebin->complaint, sizeof zebin->complaint, format, arguments);
	va_end(arguments);
	return false;
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static struct span section_bytes(const struct reader *reader, const struct section *section)
{
	return (struct span){ (const char *)reader->file.data + section->header.sh_offset,
		              section->header.sh_size };
}

static bool list_sections(struct reader *reader)
{
	GElf_Ehdr header;
	size_t names;

	if (!reader->elf || !libelf.gelf_getehdr(reader->elf, &header) ||
	    header.e_machine != MACHINE_INTEL_GT || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    libelf.elf_getshdrnum(reader->elf, &reader->section_count) || !reader->section_count ||
	    libelf.elf_getshdrstrndx(reader->elf, &names))
		return zebin_refuse(reader->zebin, "not an Intel GPU binary");
	if (!(reader->sections =
	              zebin_allocate(reader->zebin, reader->section_count, sizeof *reader->sections)))
		return false;
	for (size_t i = 0; i < reader->section_count; i++) {
		struct section *section = &reader->sections[i];
		const GElf_Shdr *place = &section->header;

		section->image_offset = NOT_LOADED;
		section->handle = libelf.elf_getscn(reader->elf, i);
		if (!libelf.gelf_getshdr(section->handle, &section->header) ||
		    !(section->name = libelf.elf_strptr(reader->elf, names, place->sh_name)) ||
		    (place->sh_type != SHT_NOBITS && (place->sh_offset > reader->file.size ||
		                                      place->sh_size > reader->file.size - place->sh_offset)))
			return zebin_refuse(reader->zebin, "section %zu is damaged", i);
	}
	return true;
}

static void write_zeroes(struct byte_writer *writer, size_t count)
{
	static const char zeroes[256];

	for (size_t part; count; count -= part) {
		part = min_u64(count, sizeof zeroes);
		write_bytes(writer, zeroes, part);
	}
}

static struct section *find_section(const struct reader *reader, const char *prefix, const char *rest)
{
	for (size_t i = 0; i < reader->section_count; i++) {
		struct section *section = &reader->sections[i];
		bool has_bytes = section->header.sh_type != SHT_NOBITS;

		if (has_bytes != starts_with(section->name, ".bss") && starts_with(section->name, prefix) &&
		    !strcmp(section->name + strlen(prefix), rest))
			return section;
	}
	return NULL;
}

/* Accepts NULL. */
static bool append_section(struct reader *reader, struct section *section)
{
	struct byte_writer *image = &reader->zebin->image;

	if (!section)
		return true;
	if (section->header.sh_size > MAX_IMAGE_BYTES - min_u64(image->size, MAX_IMAGE_BYTES))
		return zebin_refuse(reader->zebin, "section %s is too large", section->name);
	section->image_offset = (int64_t)image->size;
	if (section->header.sh_type == SHT_NOBITS)
		write_zeroes(image, section->header.sh_size);
	else
		write_bytes(image, section_bytes(reader, section).data, section->header.sh_size);
	return true;
}

static void pad_image(struct byte_writer *image, size_t alignment)
{
	if (image->size)
		write_zeroes(image, align_up(image->size + SECTION_PADDING, alignment) - image->size);
}

/* The compiler counts on a kind's zeros following its other data directly. It states no alignment. */
static bool append_data(struct reader *reader, const char *kind, uint32_t *offset)
{
	struct section *data = find_section(reader, ".data.", kind),
		       *zeros = find_section(reader, ".bss.", kind);

	if (data || zeros)
		pad_image(&reader->zebin->image, DATA_ALIGNMENT);
	*offset = reader->zebin->image.size;
	return append_section(reader, data) && append_section(reader, zeros);
}

static bool lay_out_image(struct reader *reader)
{
	struct zebin *zebin = reader->zebin;

	if (!append_data(reader, "global", &zebin->variables_offset))
		return false;
	zebin->variable_bytes = zebin->image.size - zebin->variables_offset;
	if (!append_data(reader, "const", &zebin->constants_offset))
		return false;
	for (size_t i = 0; i < reader->section_count; i++) {
		struct section *section = &reader->sections[i];

		if (section->image_offset != NOT_LOADED ||
		    (!starts_with(section->name, ".text") && !starts_with(section->name, ".data")))
			continue;
		if (section->header.sh_type == SHT_NOBITS)
			return zebin_refuse(zebin, "section %s has no contents", section->name);
		pad_image(&zebin->image, SECTION_ALIGNMENT);
		if (!append_section(reader, section))
			return false;
	}
	pad_image(&zebin->image, SECTION_ALIGNMENT);
	return !zebin->image.failed;
}

/* NULL unless it is in the image. */
static const struct section *loaded_section(const struct reader *reader, size_t index)
{
	return index < reader->section_count && reader->sections[index].image_offset != NOT_LOADED
	               ? &reader->sections[index]
	               : NULL;
}

static bool add_relocation(struct reader *reader, const struct section *list, GElf_Rela entry)
{
	const struct section *patched = loaded_section(reader, list->header.sh_info), *home;
	Elf_Scn *symbols = libelf.elf_getscn(reader->elf, list->header.sh_link);
	uint64_t type = GELF_R_TYPE(entry.r_info), size = type == RELOCATE_ADDRESS ? 8 : 4;
	GElf_Shdr symbols_header;
	GElf_Sym symbol;

	if (type == RELOCATE_NOTHING)
		return true;
	if (!libelf.gelf_getshdr(symbols, &symbols_header) ||
	    !libelf.gelf_getsym(libelf.elf_getdata(symbols, NULL), (int)GELF_R_SYM(entry.r_info), &symbol))
		return zebin_refuse(reader->zebin, "a relocation in %s has no symbol", list->name);
	/* The compiler does not take this for an error. */
	if (!(home = loaded_section(reader, symbol.st_shndx))) {
		const char *name = libelf.elf_strptr(reader->elf, symbols_header.sh_link, symbol.st_name);

		return zebin_refuse(reader->zebin, "undefined symbol '%s'", name ? name : "");
	}
	if (type > RELOCATE_HIGH_HALF || patched->header.sh_size < size ||
	    entry.r_offset > patched->header.sh_size - size)
		return zebin_refuse(reader->zebin, "a relocation in %s has an unknown type or place",
		                    list->name);
	/* In data, the compiler leaves a pointer's offset in its place. */
	uint64_t offset = 0;
	if (!starts_with(patched->name, ".text"))
		memcpy(&offset, reader->zebin->image.data + patched->image_offset + entry.r_offset, size);
	const struct relocation relocation = {
		.type = type,
		.offset = patched->image_offset + entry.r_offset,
		.target = home->image_offset + symbol.st_value + entry.r_addend +
		          (offset << (type == RELOCATE_HIGH_HALF ? 32 : 0)),
	};
	write_bytes(&reader->zebin->relocations, &relocation, sizeof relocation);
	return !reader->zebin->relocations.failed;
}

static bool relocation_at(const struct section *list, int index, GElf_Rela *entry)
{
	Elf_Data *data = libelf.elf_getdata(list->handle, NULL);
	GElf_Rel plain;

	if (list->header.sh_type == SHT_RELA)
		return libelf.gelf_getrela(data, index, entry);
	if (!libelf.gelf_getrel(data, index, &plain))
		return false;
	*entry = (GElf_Rela){ .r_offset = plain.r_offset, .r_info = plain.r_info };
	return true;
}

static bool collect_relocations(struct reader *reader)
{
	for (size_t i = 0; i < reader->section_count; i++) {
		const struct section *list = &reader->sections[i];
		GElf_Rela entry;

		/* Debug sections have relocations too. */
		if ((list->header.sh_type != SHT_REL && list->header.sh_type != SHT_RELA) ||
		    !loaded_section(reader, list->header.sh_info))
			continue;
		for (int index = 0; relocation_at(list, index, &entry); index++)
			if (!add_relocation(reader, list, entry))
				return false;
	}
	return true;
}

static bool was_built_with(const struct reader *reader, const char *option)
{
	const struct section *section = find_section(reader, ".misc.buildOptions", "");
	struct span options = section ? section_bytes(reader, section) : (struct span){ "", 0 };

	return memmem(options.data, options.size, option, strlen(option));
}

static bool read_kernels(struct reader *reader)
{
	struct zebin *zebin = reader->zebin;
	const struct section *description = find_section(reader, ".ze_info", "");

	/* The compiler leaves it out of a program without kernels. */
	if (!description)
		return true;
	if (!ze_info_read(zebin, section_bytes(reader, description)))
		return false;
	bool has_strings = find_section(reader, ".data.const.string", "");
	bool allows_non_uniform =
		(was_built_with(reader, "-cl-std=CL2") || was_built_with(reader, "-cl-std=CL3")) &&
		!was_built_with(reader, "-cl-uniform-work-group-size");
	for (uint32_t i = 0; i < zebin->kernel_count; i++) {
		const struct section *code = find_section(reader, ".text.", zebin->infos[i].name);

		if (!code)
			return zebin_refuse(zebin, "kernel %s has no code", zebin->infos[i].name);
		zebin->kernels[i].code_offset = code->image_offset;
		/*
		 * Its record has one group size, which functions take as both the real and the enqueued
		 * one.
		 */
		if (!zebin->kernels[i].has_implicit_arguments)
			zebin->infos[i].traits |= allows_non_uniform ? KERNEL_ALLOWS_NON_UNIFORM : 0;
		/* Nothing says whether a function that it calls prints. */
		zebin->infos[i].traits |=
			has_strings && zebin->kernels[i].has_implicit_arguments ? KERNEL_PRINTS : 0;
	}
	return true;
}

bool zebin_read(struct zebin *zebin, struct span bytes)
{
	*zebin = (struct zebin){ 0 };
	/* libelf wants memory that it may write. */
	char *copy = malloc(bytes.size + 1);
	if (!copy) {
		zebin->out_of_memory = true;
		return false;
	}
	memcpy(copy, bytes.data, bytes.size);
	libelf.elf_version(EV_CURRENT);

	struct reader reader = { .zebin = zebin, .file = bytes, .elf = libelf.elf_memory(copy, bytes.size) };
	bool valid = list_sections(&reader) && lay_out_image(&reader) && collect_relocations(&reader) &&
	             read_kernels(&reader);

	zebin->out_of_memory |= zebin->image.failed || zebin->relocations.failed;
	libelf.elf_end(reader.elf);
	free(copy);
	return valid;
}

void zebin_finish(struct zebin *zebin)
{
	for (size_t i = 0; i < zebin->allocations.size / sizeof(void *); i++)
		free(((void **)zebin->allocations.data)[i]);
	free(zebin->allocations.data);
	free(zebin->image.data);
	free(zebin->relocations.data);
}

void zebin_place(const struct zebin *zebin, uint8_t *memory, uint64_t address)
{
	const struct relocation *relocations = (const void *)zebin->relocations.data;

	if (zebin->image.size)
		memcpy(memory, zebin->image.data, zebin->image.size);
	for (size_t i = 0; i < zebin->relocations.size / sizeof *relocations; i++) {
		enum relocation_type type = relocations[i].type;
		uint64_t value = (address + relocations[i].target) >> (type == RELOCATE_HIGH_HALF ? 32 : 0);

		memcpy(memory + relocations[i].offset, &value, type == RELOCATE_ADDRESS ? 8 : 4);
	}
}
