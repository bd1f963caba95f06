/* A library that exports OpenCL functions, and forwards each to the loader by dlopen. */
#include <CL/cl.h>
#include <dlfcn.h>

#define REAL(name) ((__typeof__(name) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

cl_int clFinish(cl_command_queue command_queue)
{
    return REAL(clFinish)(command_queue);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    return REAL(clGetEventProfilingInfo)(event, param_name, param_value_size, param_value,
                                         param_value_size_ret);
}
