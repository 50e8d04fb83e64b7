#pragma once

/* Adds a device for each Intel GPU that it can run, and tells the platform why any other is missing. */
void intel_driver_start(void);
