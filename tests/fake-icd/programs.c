/* Programs and kernels. Any source builds, and has a kernel of every name. */
#include "tests/fake-icd/fake.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    FakeObject object;
    bool is_unoptimized;
    bool is_binary; /* which is its source, and takes no time to build */
    char source[];  /* its first part */
} Program;

static cl_program create_program(cl_context context, cl_uint count, const char **strings,
                                 const size_t *lengths, cl_int *status)
{
    FAKE_ENTER("clCreateProgramWithSource");
    size_t length = lengths != NULL && lengths[0] != 0 ? lengths[0] : strlen(strings[0]);
    Program *program = fake_new(sizeof *program + length + 1, context, status);
    memcpy(program->source, strings[0], length);
    return (cl_program)program;
}

static cl_program load_program(cl_context context, cl_uint count, const cl_device_id *devices,
                               const size_t *lengths, const unsigned char **binaries,
                               cl_int *statuses, cl_int *status)
{
    FAKE_ENTER("clCreateProgramWithBinary");
    Program *program = fake_new(sizeof *program + lengths[0] + 1, context, status);
    memcpy(program->source, binaries[0], lengths[0]);
    program->is_binary = true;
    if (statuses != NULL)
        statuses[0] = CL_SUCCESS;
    return (cl_program)program;
}

static cl_int build_program(cl_program program, cl_uint n_devices, const cl_device_id *devices,
                            const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                            void *data)
{
    {
        FAKE_ENTER("clBuildProgram");
        fake_spend(((Program *)program)->is_binary ? 0 : fake_settings.build_ns);
        ((Program *)program)->is_unoptimized =
            options != NULL && strstr(options, "-cl-opt-disable") != NULL;
    }
    if (notify != NULL)
        notify(program, data);
    return CL_SUCCESS;
}

static cl_int get_program_info(cl_program program, cl_program_info name, FAKE_INFO_PARAMETERS)
{
    FAKE_ENTER("clGetProgramInfo");
    const char *source = ((const Program *)program)->source;
    if (name == CL_PROGRAM_BINARY_SIZES)
        return FAKE_ANSWER(size_t, strlen(source) + 1);
    if (name == CL_PROGRAM_BINARIES) {
        memcpy(*(char **)out, source, strlen(source) + 1);
        return CL_SUCCESS;
    }
    if (name != CL_PROGRAM_CONTEXT)
        return CL_INVALID_VALUE;
    return FAKE_ANSWER(cl_context, (cl_context)((FakeObject *)program)->parent);
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                             FAKE_INFO_PARAMETERS)
{
    FAKE_ENTER("clGetProgramBuildInfo");
    if (name == CL_PROGRAM_BUILD_STATUS)
        return FAKE_ANSWER(cl_build_status, CL_BUILD_SUCCESS);
    if (name == CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE)
        return FAKE_ANSWER(size_t, (size_t)fake_settings.global_variables);
    return FAKE_ANSWER_TEXT("");
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    FAKE_ENTER("clCreateKernel");
    fake_spend(fake_settings.create_ns);
    cl_kernel kernel = fake_new(sizeof *kernel, program, status);
    kernel->is_unoptimized = ((const Program *)program)->is_unoptimized;
    snprintf(kernel->name, sizeof kernel->name, "%s", name);
    return kernel;
}

static cl_int set_kernel_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    FAKE_ENTER("clSetKernelArg");
    if (index >= FAKE_MAX_ARGS)
        return CL_INVALID_ARG_INDEX;
    FakeValue copy = {0};
    if (value != NULL && size <= sizeof copy)
        memcpy(&copy, value, size);
    cl_mem buffer = size == sizeof(cl_mem) ? fake_find_buffer(copy.pointer) : NULL;
    kernel->arguments.buffers[index] = buffer;
    kernel->arguments.values[index] = buffer != NULL ? (FakeValue){.pointer = buffer->data} : copy;
    return CL_SUCCESS;
}

/* A kernel that the source does not define takes as many as any can. */
static cl_uint count_parameters(cl_kernel kernel)
{
    char head[FAKE_MAX_NAME + 8];
    snprintf(head, sizeof head, "void %s(", kernel->name);
    const char *at = strstr(((const Program *)kernel->object.parent)->source, head);
    if (at == NULL)
        return FAKE_MAX_ARGS;
    at += strlen(head);
    cl_uint count = *at != ')';
    for (; *at != ')' && *at != '\0'; at++)
        count += *at == ',';
    return count;
}

static cl_int get_kernel_info(cl_kernel kernel, cl_kernel_info name, FAKE_INFO_PARAMETERS)
{
    FAKE_ENTER("clGetKernelInfo");
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return FAKE_ANSWER_TEXT(kernel->name);
    case CL_KERNEL_NUM_ARGS:
        return FAKE_ANSWER(cl_uint, count_parameters(kernel));
    case CL_KERNEL_PROGRAM:
        return FAKE_ANSWER(cl_program, (cl_program)kernel->object.parent);
    case CL_KERNEL_CONTEXT:
        return FAKE_ANSWER(cl_context, (cl_context)kernel->object.parent->parent);
    case CL_KERNEL_REFERENCE_COUNT:
        return FAKE_ANSWER(cl_uint, kernel->object.references);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                                FAKE_INFO_PARAMETERS)
{
    FAKE_ENTER("clGetKernelArgInfo");
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                             FAKE_INFO_PARAMETERS)
{
    FAKE_ENTER("clGetKernelWorkGroupInfo");
    if (name == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        return FAKE_ANSWER(size_t, device->type == CL_DEVICE_TYPE_GPU ? 32 : 8);
    return name == CL_KERNEL_WORK_GROUP_SIZE ? FAKE_ANSWER(size_t, 1024) : CL_INVALID_VALUE;
}

static cl_int set_exec_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size,
                            const void *value)
{
    FAKE_ENTER("clSetKernelExecInfo");
    return CL_SUCCESS;
}

FAKE_DEFINE_COUNTING(cl_program, Program)
FAKE_DEFINE_COUNTING(cl_kernel, Kernel)

void fake_install_programs(void)
{
    fake_dispatch.clCreateProgramWithSource = create_program;
    fake_dispatch.clCreateProgramWithBinary = load_program;
    fake_dispatch.clBuildProgram = build_program;
    fake_dispatch.clGetProgramInfo = get_program_info;
    fake_dispatch.clGetProgramBuildInfo = get_build_info;
    fake_dispatch.clRetainProgram = retainProgram;
    fake_dispatch.clReleaseProgram = releaseProgram;
    fake_dispatch.clCreateKernel = create_kernel;
    fake_dispatch.clSetKernelArg = set_kernel_arg;
    fake_dispatch.clGetKernelInfo = get_kernel_info;
    fake_dispatch.clGetKernelArgInfo = get_argument_info;
    fake_dispatch.clGetKernelWorkGroupInfo = get_group_info;
    fake_dispatch.clSetKernelExecInfo = set_exec_info;
    fake_dispatch.clRetainKernel = retainKernel;
    fake_dispatch.clReleaseKernel = releaseKernel;
}
