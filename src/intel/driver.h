#pragma once

/* Adds a device for the first Intel GPU that it can run, and tells the platform why it refused others. */
void intel_driver_start(void);
