#pragma once

/* "CL_INVALID_VALUE" for CL_INVALID_VALUE, and so on. */
const char *cl_status_name(int status);
