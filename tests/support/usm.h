/* Intel's unified shared memory, which older OpenCL headers keep in a file of its own. */
#pragma once

#include <CL/cl_ext.h>

#ifndef cl_intel_unified_shared_memory
#include <CL/cl_ext_intel.h>
#endif
