/* Chooses the OpenCL driver of the tool and its children, and puts the layer in front of it. */
#pragma once

#include <stdbool.h>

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
/* Whether choose_driver() has left the loader anything but the ChronoCL beside the tool. */
bool driver_is_users_choice(void);

/* For children. It is preloaded if asked, or if the tool's own loader has no layers. False after a message.
 */
bool add_layer(bool preload);

/* Adds to LD_PRELOAD. */
void preload_library(const char *path);
