/* What is known of the program's OpenCL objects, whatever the mode and also during a pause. The
 * functions clg_pass_NAME keep it up to date. Kernels are in kernels.h.
 *
 * Each clg_KIND_release counts one release, which the caller must then hand to the driver with
 * CLG_FORWARD. It returns the object's id if that was the last release, and otherwise 0. */
#pragma once

#include "libtrace/drivers/traits.h"
#include "libtrace/record/objects/ownership.h"
#include "libtrace/record/routes/invocation.h"

/* platforms.c */
enum { CLG_LONGEST_DEVICE_NAME = 512 };

typedef struct {
    cl_device_id handle;
    ClgObjectId id;
    ClgDeviceType type;
    const ClgDriverTraits *traits;
    uint32_t compute_units;
    uint32_t timer_resolution_ns;
    uint64_t memory_bytes;
    bool shares_host_memory;
    bool has_system_svm; /* its kernels can follow any pointer of the host's */
    bool has_global_variables;
    char name[CLG_LONGEST_DEVICE_NAME];
    char platform[CLG_LONGEST_DEVICE_NAME];
    char driver_version[CLG_LONGEST_DEVICE_NAME];
} ClgDeviceView;

/* Valid for ever. NULL if memory has run out. */
const ClgDeviceView *clg_device_find(ClgRoute route, cl_device_id device);

/* A context that was made unseen gets its id now. */
ClgObjectId clg_context_id(cl_context context);
ClgObjectId clg_context_release(cl_context context);

/* queues.c. A queue stays known until the driver reuses its handle, since its events may live on.
 */
typedef struct {
    ClgObjectId id;
    ClgObjectId context;
    const ClgDeviceView *device;
    _Atomic cl_command_queue_properties flags; /* as the driver has them */
    void *_Atomic tag; /* the mode's: NULL at first, and freed when the handle is reused */
} ClgKnownQueue;

/* Asks the driver about a queue that was made unseen. NULL if the handle is no queue. */
ClgKnownQueue *clg_queue_find(const ClgInvocation *call, cl_command_queue queue);

/* The same without asking, so NULL for a queue that has not been seen. */
ClgKnownQueue *clg_queue_find_known(cl_command_queue queue);
ClgObjectId clg_queue_release(cl_command_queue queue);

static inline bool clg_queue_is_out_of_order(const ClgKnownQueue *queue)
{
    return queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

/* The value of CL_QUEUE_PROPERTIES in a list that may be NULL, or 0. */
cl_command_queue_properties clg_queue_flags_in(const cl_queue_properties *list);

/* memory.c and svm.c. All zeros describes unknown memory. */
typedef struct {
    ClgObjectId id;
    ClgObjectId context;
    ClgObjectId parent;
    uint8_t kind;              /* ClgMemoryKind */
    uint8_t kernel_access;     /* the ClgAccess that its flags allow a kernel */
    uint8_t element_size;      /* 1, except for images */
    bool is_array_of_rows : 1; /* an array of one-dimensional images */
    bool in_place : 1;         /* the host can use it with no command */
    uint64_t flags;
    uint64_t size;
    uint64_t origin;  /* in the parent */
    uint64_t address; /* of an allocation, or of the host memory that the object uses */
} ClgMemoryView;

ClgMemoryView clg_memory_find(cl_mem memory);
ClgObjectId clg_memory_release(cl_mem memory, uint64_t *size);

/* Gives a new object its id, and the fields that follow from its kind, flags and address. */
void clg_memory_complete(ClgMemoryView *view);

/* Takes any address inside an allocation. */
ClgMemoryView clg_svm_find(const void *pointer);

/* An allocation that a command will free is kept until its addresses are used again. */
ClgObjectId clg_svm_release(const void *pointer, ClgAfterRelease then);

/* samplers.c */
bool clg_is_sampler(const void *handle);

/* mappings.c */
void clg_mapping_add(cl_mem memory, const void *pointer, uint64_t size);
void clg_mapping_remove(cl_mem memory, const void *pointer);
bool clg_mapping_holds(const void *pointer);

/* programs.c. All zeros describes an unknown program. Its source and options are the driver's to
 * tell. */
typedef struct {
    ClgObjectId id;
    uint32_t build;         /* the mode's number for the call that last built it */
    uint32_t tag;           /* the mode's; 0 at first */
    uint32_t build_hash;    /* 31 bits, equal for builds that repeat each other; 0 if unknown */
    uint32_t fingerprint;   /* of its source and options, whatever the devices */
    bool asks_for_opencl_2; /* whose C has global variables, whatever the device says */
} ClgProgramView;

ClgProgramView clg_program_find(cl_program program);
ClgObjectId clg_program_release(cl_program program);

/* Kernels that are made from here on have the tag too. */
void clg_program_set_tag(cl_program program, uint32_t tag);

/* command-buffers.c. Their contents are not known. Both take unknown buffers too. */
cl_command_queue clg_command_buffer_first_queue(const void *buffer);

/* Notes an enqueue, and returns whether the buffer must end before it is enqueued again. `queue`
 * may be NULL. */
bool clg_command_buffer_runs_singly(const void *buffer, const ClgKnownQueue *queue);
