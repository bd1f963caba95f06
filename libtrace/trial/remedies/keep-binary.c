/* Loads a program's binary in place of its source. The watching run, which changes nothing, saves
 * the binaries beside the plan. Each is named by its source and by the call that made it, since one
 * source may be built in several ways. */
#include "libtrace/trial/remedies/remedies.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

CLG_PER_PROCESS static ClgTable names; /* by the programs that are yet to be saved */

static uint64_t name_program(const ClgInvocation *call, cl_uint count, const char **strings,
                             const size_t *lengths)
{
    uint64_t name = clg_hash_word(clg_tried(call)->key, clg_tried(call)->number);
    for (cl_uint i = 0; strings != NULL && i < count && strings[i] != NULL; i++)
        name = clg_hash_bytes(name, strings[i],
                              lengths != NULL && lengths[i] != 0 ? lengths[i] : strlen(strings[i]));
    return name;
}

static int open_binary(uint64_t name, int flags)
{
    const char *plan = getenv(CLG_PLAN_VARIABLE);
    char path[PATH_MAX];
    if (plan == NULL ||
        snprintf(path, sizeof path, "%s.%llx", plan, (unsigned long long)name) >= PATH_MAX)
        return -1;
    return open(path, flags | O_CLOEXEC, 0600);
}

/* NULL if none was saved, or if the context has several devices. */
static cl_program load(ClgInvocation *call, cl_context context, uint64_t name)
{
    cl_device_id device = NULL;
    if (CLG_DRIVER(call, clGetContextInfo, context, CL_CONTEXT_DEVICES, sizeof(cl_device_id),
                   &device, NULL) != CL_SUCCESS)
        return NULL;
    int file = open_binary(name, O_RDONLY);
    if (file < 0)
        return NULL;
    struct stat status;
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *binary = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (binary == MAP_FAILED)
        return NULL;
    cl_program program = CLG_OWN_CALL(call, clCreateProgramWithBinary, context, 1, &device, &size,
                                      &(const unsigned char *){binary}, NULL, NULL);
    munmap(binary, size);
    return program;
}

cl_program clg_create_or_load_program(ClgInvocation *call, cl_context context, cl_uint count,
                                      const char **strings, const size_t *lengths, cl_int *error)
{
    const ClgPatch *patch = clg_planned_patch(call, CLG_PATCH_KEEP_BINARY, NULL);
    uint64_t name = patch != NULL ? name_program(call, count, strings, lengths) : 0;
    cl_program program = patch != NULL && clg_patches_apply() ? load(call, context, name) : NULL;
    if (program != NULL) {
        clg_patch_took_effect(patch);
        if (error != NULL)
            *error = CL_SUCCESS;
        return program;
    }
    program = clg_pass_clCreateProgramWithSource(call, context, count, strings, lengths, error);
    if (patch != NULL && program != NULL && clg_plan->purpose == CLG_PURPOSE_WATCH)
        clg_table_set(&names, program, &name, sizeof name);
    return program;
}

void clg_save_binary(ClgInvocation *call, cl_program program)
{
    ClgSlot slot = clg_table_find(&names, program);
    if (slot.value == NULL)
        return;
    uint64_t name = *(const uint64_t *)slot.value;
    clg_slot_remove(slot);
    size_t size = 0;
    if (CLG_DRIVER(call, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size,
                   NULL) != CL_SUCCESS ||
        size == 0)
        return;
    void *binary = clg_allocate(NULL, size);
    int file = binary != NULL && CLG_DRIVER(call, clGetProgramInfo, program, CL_PROGRAM_BINARIES,
                                            sizeof binary, &binary, NULL) == CL_SUCCESS
                   ? open_binary(name, O_WRONLY | O_CREAT | O_EXCL)
                   : -1;
    if (file >= 0) {
        if (write(file, binary, size) != (ssize_t)size)
            clg_stop("a binary could not be saved", errno);
        close(file);
    }
    free(binary);
}
