/* A kernel object, and all that the program has set on it. OpenCL leaves it to the program to keep
 * setting apart from other uses of a kernel, so this needs no lock. */
#pragma once

#include "libtrace/record/objects/objects.h"

typedef enum {
    CLG_ARGUMENT_UNSET,
    CLG_ARGUMENT_VALUE,
    CLG_ARGUMENT_SAMPLER,
    CLG_ARGUMENT_ADDRESS, /* a value that may be the handle of an object that was made unseen */
    CLG_ARGUMENT_SIZE,    /* local memory, or a null buffer */
    CLG_ARGUMENT_OBJECT,  /* a cl_mem */
    CLG_ARGUMENT_POINTER, /* SVM or USM; with no `memory` if it is the system's */
} ClgArgumentKind;

typedef struct {
    ClgArgumentKind kind;
    uint32_t size;
    ClgMemoryView memory; /* of an object or a pointer */
    bool hides_pointer;   /* a value holds an address in SVM or USM */
    bool takes_values;    /* the driver has accepted one that is no handle, so none ever is */
    char *large_value;    /* or NULL */
    char small_value[32];
} ClgArgument;

/* The `size` bytes of a value, a handle or a pointer. */
static inline const void *clg_argument_value(const ClgArgument *argument)
{
    return argument->size > sizeof argument->small_value ? argument->large_value
                                                         : argument->small_value;
}

/* `space` is 0 where the driver does not say. A handle's size is then more likely a null buffer. */
static inline bool clg_argument_is_local(const ClgArgument *argument,
                                         cl_kernel_arg_address_qualifier space)
{
    return argument->kind == CLG_ARGUMENT_SIZE &&
           (space != 0 ? space == CL_KERNEL_ARG_ADDRESS_LOCAL : argument->size != sizeof(cl_mem));
}

/* What clSetKernelExecInfo can set, each apart from the others. */
typedef enum {
    CLG_GRANT_SVM_POINTERS,
    CLG_GRANT_USM_POINTERS,
    CLG_GRANT_SYSTEM,
    CLG_GRANT_HOST_USM,
    CLG_GRANT_SHARED_USM,
    CLG_GRANT_DEVICE_USM,
    CLG_GRANT_UNKNOWN,
    CLG_N_GRANTS,
} ClgGrantKind;

/* Memory that a kernel may reach through pointers that are not its arguments. */
typedef struct {
    ClgReach reach; /* CLG_REACH_UNRECORDED until it is set */
    uint32_t n_listed;
    ClgMemoryView *listed;
} ClgGrant;

/* What a device says of a kernel. Threads may launch a kernel at once, so these form a list that
 * only grows. */
typedef struct ClgKernelFacts {
    struct ClgKernelFacts *next;
    const ClgDeviceView *device;
    ClgReach reach;
    uint32_t preferred_multiple;
    uint32_t largest_group;
    bool has_required_size;
    int32_t private_bytes; /* these three are as in ClgShape */
    int32_t own_local_bytes;
    int32_t spill_bytes;
    _Atomic uint32_t tag; /* the mode's; 0 at first */
    struct {
        cl_kernel_arg_address_qualifier space; /* 0 where the driver does not say */
        bool read_only;
    } arguments[];
} ClgKernelFacts;

typedef struct {
    ClgObjectId id;
    _Atomic uint32_t tag; /* the mode's; 0 at first */
    char *name;
    ClgProgramView program;
    ClgKernelFacts *_Atomic facts;
    ClgGrant *grants; /* NULL, or CLG_N_GRANTS */
    uint32_t n_arguments;
    ClgArgument arguments[];
} ClgKernelState;

/* NULL if it is unknown. */
ClgKernelState *clg_kernel_find(cl_kernel kernel);

/* As the other clg_KIND_release in objects.h. */
ClgObjectId clg_kernel_release(cl_kernel kernel);
