#include "trace/command_class.h"

#include "util/macros.h"
#include "util/opencl.h"

#define CLASS(type, name, kind) [CL_COMMAND_##type - CL_COMMAND_NDRANGE_KERNEL] = { name, TRACE_##kind }
static const struct command_class classes[] = {
	CLASS(NATIVE_KERNEL, "native kernel", KERNEL),
	CLASS(READ_BUFFER, "read buffer", TRANSFER),
	CLASS(WRITE_BUFFER, "write buffer", TRANSFER),
	CLASS(COPY_BUFFER, "copy buffer", TRANSFER),
	CLASS(FILL_BUFFER, "fill buffer", TRANSFER),
	CLASS(READ_BUFFER_RECT, "read rectangle", TRANSFER),
	CLASS(WRITE_BUFFER_RECT, "write rectangle", TRANSFER),
	CLASS(COPY_BUFFER_RECT, "copy rectangle", TRANSFER),
	CLASS(READ_IMAGE, "read image", TRANSFER),
	CLASS(WRITE_IMAGE, "write image", TRANSFER),
	CLASS(COPY_IMAGE, "copy image", TRANSFER),
	CLASS(FILL_IMAGE, "fill image", TRANSFER),
	CLASS(COPY_IMAGE_TO_BUFFER, "copy image to buffer", TRANSFER),
	CLASS(COPY_BUFFER_TO_IMAGE, "copy buffer to image", TRANSFER),
	CLASS(MAP_BUFFER, "map buffer", TRANSFER),
	CLASS(MAP_IMAGE, "map image", TRANSFER),
	CLASS(UNMAP_MEM_OBJECT, "unmap", TRANSFER),
	CLASS(MIGRATE_MEM_OBJECTS, "migrate", TRANSFER),
	CLASS(SVM_MEMCPY, "copy SVM", TRANSFER),
	CLASS(SVM_MEMFILL, "fill SVM", TRANSFER),
	CLASS(SVM_MAP, "map SVM", TRANSFER),
	CLASS(SVM_UNMAP, "unmap SVM", TRANSFER),
	CLASS(SVM_MIGRATE_MEM, "migrate SVM", TRANSFER),
	CLASS(SVM_FREE, "free SVM", SYNC),
	CLASS(ACQUIRE_GL_OBJECTS, "acquire GL objects", SYNC),
	CLASS(RELEASE_GL_OBJECTS, "release GL objects", SYNC),
	CLASS(MARKER, "marker", SYNC),
	CLASS(BARRIER, "barrier", SYNC),
};

struct command_class command_class_of(uint32_t type)
{
	size_t index = type - CL_COMMAND_NDRANGE_KERNEL;
	if (index < ARRAY_SIZE(classes) && classes[index].name)
		return classes[index];
	switch (type) {
	case CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR:
		return (struct command_class){ "acquire EGL objects", TRACE_SYNC };
	case CL_COMMAND_RELEASE_EGL_OBJECTS_KHR:
		return (struct command_class){ "release EGL objects", TRACE_SYNC };
	case CL_COMMAND_MEMCPY_INTEL: return (struct command_class){ "copy USM", TRACE_TRANSFER };
	case CL_COMMAND_MEMFILL_INTEL: return (struct command_class){ "fill USM", TRACE_TRANSFER };
	case CL_COMMAND_MIGRATEMEM_INTEL: return (struct command_class){ "migrate USM", TRACE_TRANSFER };
	case CL_COMMAND_MEMADVISE_INTEL: return (struct command_class){ "advise USM", TRACE_SYNC };
	default: return (struct command_class){ "other", TRACE_SYNC };
	}
}
