/* What a layer of the OpenCL loader exports. Older OpenCL headers lack some or all of it. */
#pragma once

#include <CL/cl_icd.h>

enum { CLG_LAYER_API_VERSION = 0x4240, CLG_LAYER_NAME = 0x4241, CLG_LAYER_API_VERSION_100 = 100 };

cl_int clGetLayerInfo(cl_uint name, size_t capacity, void *value, size_t *size);
cl_int clInitLayer(cl_uint n_targets, const cl_icd_dispatch *target, cl_uint *n_entries,
                   const cl_icd_dispatch **dispatch);
cl_int clInitLayerWithProperties(cl_uint n_targets, const cl_icd_dispatch *target,
                                 cl_uint *n_entries, const cl_icd_dispatch **dispatch,
                                 const cl_ulong *properties);
