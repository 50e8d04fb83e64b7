/* The libraries that only this driver needs. A process that uses the CPU alone never loads them. */
#pragma once

#include <gelf.h>
#include <intel_bufmgr.h>
#include <stdbool.h>
#include <yaml.h>

// clang-format off
#define LIBDRM_FUNCTIONS(X) \
	X(drm_intel_bufmgr_gem_init) X(drm_intel_bufmgr_destroy) X(drm_intel_reg_read) \
	X(drm_intel_bo_alloc) X(drm_intel_bo_alloc_userptr) X(drm_intel_bo_unreference) \
	X(drm_intel_gem_bo_wait) X(drm_intel_bo_busy) \
	X(drm_intel_gem_context_create) X(drm_intel_gem_context_destroy) X(drm_intel_gem_context_get_id)
#define LIBELF_FUNCTIONS(X) \
	X(elf_version) X(elf_memory) X(elf_end) X(elf_getshdrnum) X(elf_getshdrstrndx) X(elf_getscn) \
	X(elf_strptr) X(elf_getdata) X(gelf_getehdr) X(gelf_getshdr) X(gelf_getsym) X(gelf_getrel) X(gelf_getrela)
#define LIBYAML_FUNCTIONS(X) \
	X(yaml_parser_initialize) X(yaml_parser_set_input_string) X(yaml_parser_load) X(yaml_parser_delete) \
	X(yaml_document_get_node) X(yaml_document_delete)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): the second use declares a member.
#define FUNCTION_POINTER(name) __typeof__(name) *name;

extern struct libdrm {
	LIBDRM_FUNCTIONS(FUNCTION_POINTER)
} libdrm;

extern struct libelf {
	LIBELF_FUNCTIONS(FUNCTION_POINTER)
} libelf;

extern struct libyaml {
	LIBYAML_FUNCTIONS(FUNCTION_POINTER)
} libyaml;

/* NULL, or the name of a library that is missing or too old. */
const char *libraries_load(void);
