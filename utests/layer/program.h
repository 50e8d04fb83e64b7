/* What the programs that run under the layer share. They know nothing of it. */
#pragma once

#include "abi/khr_command_buffer.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) require(condition, __LINE__)
#define OK(call) REQUIRE((call) == CL_SUCCESS)

static inline void require(bool condition, int line)
{
	if (condition)
		return;
	fprintf(stderr, "line %d failed\n", line);
	_exit(EXIT_FAILURE);
}

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;

/* The platform's index is in $PLATFORM. */
static inline void open_context(void)
{
	cl_platform_id platforms[4];
	const char *index = getenv("PLATFORM");
	OK(clGetPlatformIDs(4, platforms, NULL));
	platform = platforms[index ? strtol(index, NULL, 10) : 0];
	OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	REQUIRE(context);
}

static inline cl_program from_source(const char *source)
{
	return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

/* Takes the program. */
static inline cl_kernel kernel_of(cl_program program, const char *options, const char *name)
{
	OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
	cl_kernel kernel = clCreateKernel(program, name, NULL);
	REQUIRE(kernel);
	OK(clReleaseProgram(program));
	return kernel;
}

static inline cl_mem new_buffer(cl_mem_flags flags, size_t size, void *contents)
{
	cl_mem buffer =
		clCreateBuffer(context, flags | (contents ? CL_MEM_COPY_HOST_PTR : 0), size, contents, NULL);
	REQUIRE(buffer);
	return buffer;
}

static inline cl_mem new_image(cl_channel_type type, size_t side, void *pixels)
{
	const cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE2D,
		                      .image_width = side,
		                      .image_height = side };
	cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){ CL_RGBA, type },
	                             &shape, pixels, NULL);
	REQUIRE(image);
	return image;
}

struct scenario {
	const char *name;
	void (*run)(void);
};

static inline int run_scenario(const struct scenario *scenarios, const char *name)
{
	while (scenarios->name && (!name || strcmp(scenarios->name, name) != 0))
		scenarios++;
	REQUIRE(scenarios->name);
	open_context();
	scenarios->run();
	return EXIT_SUCCESS;
}
