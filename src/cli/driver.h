/* Chooses the OpenCL driver of the tool and its children, and puts the layer in front of it. */
#pragma once

#include "cli/opencl.h"

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

#define DRIVER_OPTION(text)                                                                \
	{                                                                                  \
		"driver", 0,      OPTION_TEXT,                                             \
		&(text),  "FILE", "use this .icd file, library or folder; or 'installed'", \
		0,        0                                                                \
	}
#define PRELOAD_OPTION(flag) \
	{ "preload", 0, OPTION_FLAG, &(flag), NULL, "preload the layer, for a loader without layers", 0, 0 }

/*
 * Takes the value of --driver. With NULL, a choice in the loader's variables stands, and otherwise it is
 * ChronoCL. False after a message.
 */
bool choose_driver(const char *choice);

/* These give false, NULL or 0 after a message. They may set the loader's variables, for children too. */
bool point_loader_at_library(void);
cl_platform_id open_platform(void); /* Always ChronoCL. */
/* Those of the chosen driver, which is ChronoCL until choose_driver() has been called. */
cl_uint list_platforms(cl_platform_id platforms[MAX_PLATFORMS]);
cl_uint list_devices(cl_device_id devices[MAX_DEVICES]);
cl_device_id open_device(uint64_t index);

/*
 * For children. It is preloaded if asked, or if the tool's own loader has no layers. False after a message.
 */
bool add_layer(bool preload);

/* Adds to LD_PRELOAD. */
void preload_library(const char *path);
