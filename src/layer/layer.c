/* The entry points of cl_loader_layers. */
#include "layer/layer.h"

#include "util/macros.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

/* Not from <CL/cl_layer.h>, whose older revisions lack some of this and whose newer ones clash with it. */
enum { LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241, LAYER_API_VERSION_100 = 100 };
enum { TABLE_ENTRIES = sizeof(cl_icd_dispatch) / sizeof(void *) };

cl_int answer_query(const void *answer, size_t answer_size, size_t size, void *value, size_t *size_ret)
{
	if (value && size < answer_size)
		return CL_INVALID_VALUE;
	if (value && answer_size)
		memcpy(value, answer, answer_size);
	if (size_ret)
		*size_ret = answer_size;
	return CL_SUCCESS;
}

/* A program may close the loader, and the layer still has events to read when the process ends. */
static void keep_loaded(void *function)
{
	Dl_info library;
	if (dladdr(function, &library))
		dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

const cl_icd_dispatch *layer_attach(const cl_icd_dispatch *target, size_t entries)
{
	static atomic_flag attached = ATOMIC_FLAG_INIT;
	static cl_icd_dispatch table;
	if (atomic_flag_test_and_set(&attached))
		return NULL;
	memcpy(&table, target, min_u64(entries, TABLE_ENTRIES) * sizeof(void *));
	keep_loaded((void *)table.clGetPlatformIDs);
	profile_install(&table);
	capture_install(&table);
	return &table;
}

EXPORTED cl_int clGetLayerInfo(cl_uint query, size_t size, void *value, size_t *size_ret)
{
	static const cl_uint version = LAYER_API_VERSION_100;
	static const char name[] = "ChronoCL " CHRONOCL_VERSION;
	switch (query) {
	case LAYER_API_VERSION: return answer_query(&version, sizeof version, size, value, size_ret);
	case LAYER_NAME: return answer_query(name, sizeof name, size, value, size_ret);
	default: return CL_INVALID_VALUE;
	}
}

EXPORTED cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_ret,
                            const cl_icd_dispatch **table_ret)
{
	if (!target || !entries_ret || !table_ret)
		return CL_INVALID_VALUE;
	*entries_ret = min_u64(entries, TABLE_ENTRIES);
	*table_ret = layer_attach(target, entries);
	return *table_ret ? CL_SUCCESS : CL_INVALID_OPERATION;
}

/* Newer Khronos loaders look for this alone. */
EXPORTED cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch *target,
                                          cl_uint *entries_ret, const cl_icd_dispatch **table_ret,
                                          const cl_properties *properties)
{
	(void)properties;
	return clInitLayer(entries, target, entries_ret, table_ret);
}

/* Those loaders call this when the process ends, and then unload the drivers. */
EXPORTED cl_int clDeinitLayer(void)
{
	profile_finish();
	return CL_SUCCESS;
}
