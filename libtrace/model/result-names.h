/* The names of OpenCL's error codes. */
#pragma once

#include <stdint.h>

/* "CL_INVALID_VALUE"; for a code that has no name here, "error -9999". */
const char *clg_result_name(int32_t result);
