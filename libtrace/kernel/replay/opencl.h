/* OpenCL for the process that replays. It is loaded only there, so that clgantt runs where there is
 * none, and so that Oclgrind can take the loader's place. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "libtrace/model/model.h"

/* clang-format off */
#define CLG_REPLAY_FUNCTIONS(X) \
    X(BuildProgram) X(CompileProgram) X(CreateBuffer) X(CreateCommandQueue) X(CreateContext) \
    X(CreateImage) X(CreateKernel) X(CreateProgramWithBinary) X(CreateProgramWithIL) \
    X(CreateProgramWithSource) X(CreateSampler) X(CreateSubBuffer) X(EnqueueCopyBuffer) \
    X(EnqueueNDRangeKernel) X(EnqueueReadBuffer) X(EnqueueReadImage) X(EnqueueSVMMemcpy) \
    X(EnqueueWriteBuffer) X(EnqueueWriteImage) X(Finish) X(GetDeviceIDs) X(GetDeviceInfo) \
    X(GetEventProfilingInfo) X(GetKernelWorkGroupInfo) X(GetPlatformIDs) X(GetPlatformInfo) \
    X(GetProgramBuildInfo) X(LinkProgram) X(ReleaseEvent) X(ReleaseMemObject) X(SVMAlloc) \
    X(SetKernelArg) X(SetKernelArgSVMPointer) X(SetKernelExecInfo) X(WaitForEvents)
/* clang-format on */

/* clg_cl.Finish is clFinish. Those that are newer than OpenCL 1.2 may be NULL. */
typedef struct {
#define CLG_DECLARE(name) __typeof__(cl##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    CLG_REPLAY_FUNCTIONS(CLG_DECLARE)
#undef CLG_DECLARE
} ClgOpenCl;

extern ClgOpenCl clg_cl;

bool clg_opencl_load(const char *library, GError **error);

/* Returns whether `result` is success; else the error says "WHAT failed with CL_...". */
bool clg_opencl_check(cl_int result, const char *what, GError **error);

enum { CLG_MOST_DEVICES = 32, CLG_LONGEST_NAME = 256 };

typedef struct {
    char name[CLG_LONGEST_NAME];
    char platform[CLG_LONGEST_NAME];
    ClgDeviceType type;
    bool is_simulator;
} ClgReplayDevice;

/* Those of all platforms, in the same order in every process. Returns how many. */
uint32_t clg_opencl_list(cl_device_id handles[CLG_MOST_DEVICES],
                         ClgReplayDevice devices[CLG_MOST_DEVICES]);

/* A device that is ready for work. */
typedef struct {
    ClgReplayDevice about;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} ClgOpenDevice;

bool clg_opencl_open(ClgOpenDevice *open, uint32_t index, GError **error);

#define CLG_DEVICE_NUMBER(open, Type, name)                                                        \
    __extension__({                                                                                \
        Type answer = 0;                                                                           \
        clg_cl.GetDeviceInfo((open)->device, name, sizeof answer, &answer, NULL);                  \
        answer;                                                                                    \
    })

/* Makes a launch, waits for it, and gives its length by the device's clock. `offset` and `local`
 * may be NULL. If the kernel itself fails, the error is CLG_ERROR_DAMAGED. */
bool clg_opencl_time(const ClgOpenDevice *open, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, ClgTime *ns,
                     GError **error);
