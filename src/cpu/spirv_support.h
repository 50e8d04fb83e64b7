#pragma once

#include "core/device_info.h"

/* Lists the versions, extensions and capabilities of SPIR-V that go with the device's OpenCL extensions. */
void cpu_describe_spirv(struct device_info *info);
