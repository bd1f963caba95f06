/* The arguments of a launch, and the memory that it was granted beside them. */
#include "libtrace/capture/mode/saving.h"

static void describe_sampler(const ClgSavingLaunch *saving, cl_sampler sampler,
                             ClgSavedArgument *saved)
{
    cl_uint values[3] = {0};
    static const cl_sampler_info names[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                            CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE};
    for (int i = 0; i < 3; i++)
        CLG_ASK(saving->route, clGetSamplerInfo, sampler, names[i], sizeof *values, &values[i],
                NULL);
    *saved = (ClgSavedArgument){CLG_SAVED_SAMPLER, .normalized = values[0], .addressing = values[1],
                                .filter = values[2]};
}

/* Why the argument cannot be saved, or NULL. `space` is 0 where the driver does not say. */
static const char *find_obstacle(const ClgArgument *argument, cl_kernel_arg_address_qualifier space)
{
    if (argument->kind == CLG_ARGUMENT_UNSET)
        return "was not set by a function that is seen";
    if (argument->kind == CLG_ARGUMENT_POINTER && argument->memory.id == 0)
        return "points into the host's ordinary memory, so its extent is not known";
    if (argument->kind == CLG_ARGUMENT_OBJECT && argument->memory.kind == CLG_MEMORY_PIPE)
        return "is a pipe";
    if (argument->kind == CLG_ARGUMENT_ADDRESS && !argument->hides_pointer &&
        space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
        return "may be a queue, imported memory or another object that cannot be saved";
    return NULL;
}

static void add_argument(ClgSavingLaunch *saving, const ClgArgument *argument)
{
    ClgSavedArgument saved = {CLG_SAVED_VALUE, .size = argument->size};
    void *handle;
    memcpy(&handle, argument->small_value, sizeof handle);
    if (argument->kind == CLG_ARGUMENT_SIZE) {
        saved.kind = CLG_SAVED_SIZE;
    } else if (argument->kind == CLG_ARGUMENT_SAMPLER) {
        describe_sampler(saving, handle, &saved);
    } else if (argument->kind == CLG_ARGUMENT_OBJECT) {
        saved.kind = CLG_SAVED_MEMORY;
        saved.object = clg_saving_add_memory(saving, handle);
    } else if (argument->kind == CLG_ARGUMENT_POINTER) {
        saved.kind = CLG_SAVED_MEMORY;
        saved.object = clg_saving_add_allocation(saving, argument->memory);
        saved.offset = (int64_t)((uintptr_t)handle - argument->memory.address);
    }
    clg_saving_add(saving, CLG_PIECE_ARGUMENT, 0, &saved, sizeof saved);
    if (saved.kind == CLG_SAVED_VALUE) {
        clg_saving_add(saving, CLG_PIECE_VALUE, 0, clg_argument_value(argument), argument->size);
        clg_saving_follow_pointers(saving, clg_argument_value(argument), argument->size);
    }
}

/* Allocations that are granted as a whole class are found through the pointers to them. */
static void add_grants(ClgSavingLaunch *saving, const ClgGrant *grants)
{
    if (grants[CLG_GRANT_SYSTEM].reach == CLG_REACH_ANY)
        clg_saving_refuse(saving, "it may follow pointers into all of the host's memory");
    if (grants[CLG_GRANT_UNKNOWN].reach == CLG_REACH_ANY)
        clg_saving_refuse(saving, "clSetKernelExecInfo gave it a setting that is not known");
    for (const ClgGrant *grant = grants; grant < grants + CLG_N_GRANTS; grant++) {
        for (uint32_t i = 0; i < grant->n_listed; i++)
            clg_saving_add_allocation(saving, grant->listed[i]);
    }
}

void clg_saving_add_arguments(ClgSavingLaunch *saving, const ClgEnqueue *enqueue)
{
    const ClgKernelState *kernel = enqueue->kernel;
    for (uint32_t i = 0; i < kernel->n_arguments && clg_saving_goes_on(saving); i++) {
        const char *obstacle =
            find_obstacle(&kernel->arguments[i], enqueue->facts->arguments[i].space);
        if (obstacle != NULL)
            clg_saving_refuse(saving, "its argument %u %s", i, obstacle);
        else
            add_argument(saving, &kernel->arguments[i]);
    }
    if (kernel->grants != NULL)
        add_grants(saving, kernel->grants);
}
