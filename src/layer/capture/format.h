/* What the layer, which writes a capture, and the tool agree on. docs/replay.md describes the format. */
#pragma once

#define CAPTURE_MANIFEST "capture.json"
#define CAPTURE_VERSION_KEY "chronocl_capture_version"
enum { CAPTURE_VERSION = 1 };

/* The tool's request. The folder is an absolute path. */
#define CAPTURE_FOLDER_VARIABLE "CHRONOCL_CAPTURE_FOLDER"
#define CAPTURE_KERNEL_VARIABLE "CHRONOCL_CAPTURE_KERNEL"
#define CAPTURE_LAUNCH_VARIABLE "CHRONOCL_CAPTURE_LAUNCH"
#define CAPTURE_REFUSE_VARIABLE "CHRONOCL_CAPTURE_REFUSE_BINARIES"

/* Files in the folder that last only while the program runs. All of its processes append to them. */
#define CAPTURE_LAUNCHES ".launches" /* A byte for each launch of the kernel. */
#define CAPTURE_KERNELS ".kernels"   /* The name of each kernel that was created, one to a line. */
#define CAPTURE_WARNINGS ".warnings" /* Sentences, one to a line. */
#define CAPTURE_FAILURE ".failure"
