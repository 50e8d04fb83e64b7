/* The simulator reads its settings once, so a test that sets any runs in a process of its own. */
#pragma once

#include "counting.h"

enum { BYTES = 4096 };

/* settings is a list of NAME=VALUE with spaces between. */
void in_new_process(void (*body)(void), const char *settings);

/* Fills the first BYTES. `after` may be NULL. */
cl_event fill(cl_command_queue queue, cl_mem buffer, char value, cl_event after);
void assert_fill_works(cl_command_queue queue, cl_mem buffer, char value);
/* Waits for the event. */
cl_int final_status(cl_event event);

/* Called before the first OpenCL call, it makes the simulator log what runs. */
void start_packet_log(void);
/* How many lines of that log hold the text. The GPU must be idle. */
unsigned logged_packets(const char *text);
