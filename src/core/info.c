#include "core/info.h"

#include "util/debug.h"

cl_int info_bytes(struct info out, const void *data, size_t size)
{
	if (out.value && out.size < size)
		return api_error(CL_INVALID_VALUE, "the answer takes %zu bytes, and there is room for %zu",
		                 size, out.size);
	if (out.value && size)
		memcpy(out.value, data, size);
	if (out.size_ret)
		*out.size_ret = size;
	return CL_SUCCESS;
}

cl_int info_unknown(cl_uint name)
{
	return api_error(CL_INVALID_VALUE, "this kind of object has no query %#x", name);
}
