/* The kinds of things in a trace. The recorder uses them too, so this needs no GLib, and spools
 * hold their values, so new ones go at the end. */
#pragma once

#include <stdint.h>

#define CLG_NO_VALUE INT32_MIN /* an unknown result, status, rank or size */

#define CLG_MAX_CALLS 200000000U

/* Set in a build's fingerprint if its source may include files, which the fingerprint leaves out.
 */
#define CLG_BUILD_INCLUDES (1U << 30)

typedef enum {
    CLG_DEVICE_CPU,
    CLG_DEVICE_GPU,
    CLG_DEVICE_ACCELERATOR,
    CLG_DEVICE_OTHER,
} ClgDeviceType;

typedef enum {
    CLG_THREAD_RUNNING,
    CLG_THREAD_RUNNABLE, /* waiting for a core */
    CLG_THREAD_SLEEPING, /* on a timer, a lock or another thread */
    CLG_THREAD_IO,       /* waiting for a disk, a pipe or a socket */
    CLG_THREAD_STOPPED,
    CLG_N_THREAD_STATES,
} ClgThreadState;

/* Whose code a stack frame is, from the best to blame to the worst. */
typedef enum {
    CLG_OWNER_PROGRAM,
    CLG_OWNER_INSTALLED, /* in a system folder or a Python package, as the program itself may be */
    CLG_OWNER_LIBRARY,   /* a language binding, a library's header, or named by --library */
    CLG_OWNER_RUNTIME,   /* the C or C++ runtime, or an OpenCL loader; never blamed */
} ClgOwner;

typedef enum {
    CLG_RANGE_PUSHED,  /* nests with the others of its thread and domain */
    CLG_RANGE_STARTED, /* may overlap others, and be ended by any thread */
    CLG_RANGE_MARK,    /* has no length */
} ClgRangeKind;

typedef enum {
    CLG_MEMORY_BUFFER,
    CLG_MEMORY_SUB_BUFFER,
    CLG_MEMORY_IMAGE,
    CLG_MEMORY_PIPE,
    CLG_MEMORY_SVM,
    CLG_MEMORY_USM_HOST, /* Intel's unified shared memory */
    CLG_MEMORY_USM_SHARED,
    CLG_MEMORY_USM_DEVICE,
    CLG_N_MEMORY_KINDS,
} ClgMemoryKind;

typedef enum {
    CLG_ACCESS_READ = 1,
    CLG_ACCESS_WRITE = 2,
} ClgAccess;

/* What a command can touch beside the memory objects that the trace lists for it. */
typedef enum {
    CLG_REACH_UNRECORDED, /* the trace is too old to say */
    CLG_REACH_LISTED,     /* nothing */
    CLG_REACH_DEVICE,     /* other memory, but none that the host can use in place */
    CLG_REACH_ANY,        /* any memory, the host's included */
} ClgReach;

/* The host's side of a read or a write. */
typedef enum {
    CLG_HOST_MEMORY_UNKNOWN,
    CLG_HOST_MEMORY_PAGEABLE,
    CLG_HOST_MEMORY_UNTOUCHED, /* pageable, and most of its pages did not exist yet */
    CLG_HOST_MEMORY_PINNED,    /* the driver's own: a mapped buffer, SVM or USM */
} ClgHostMemory;

/* The comment says what ClgCall.object holds. It is CLG_NONE otherwise, and after a failure. */
typedef enum {
    CLG_CALL_ENQUEUE,           /* the command */
    CLG_CALL_FINISH,            /* the queue */
    CLG_CALL_FLUSH,             /* the queue */
    CLG_CALL_WAIT_EVENTS,       /* see ClgLink */
    CLG_CALL_POLL,              /* how many status queries this span stands for; see ClgLink */
    CLG_CALL_CREATE_USER_EVENT, /* see ClgLink */
    CLG_CALL_SET_USER_EVENT,    /* 0 for CL_COMPLETE, else the negated status; see ClgLink */
    CLG_CALL_BUILD,             /* a 31-bit fingerprint of the program's source and options */
    CLG_CALL_CREATE_PROGRAM,
    CLG_CALL_CREATE_KERNEL,   /* the kernel; the first, if it made several */
    CLG_CALL_CREATE_MEMORY,   /* the memory object */
    CLG_CALL_RELEASE_MEMORY,  /* the memory object; only its last release is recorded */
    CLG_CALL_CREATE_QUEUE,    /* the queue */
    CLG_CALL_RELEASE_QUEUE,   /* the queue; any release flushes it */
    CLG_CALL_CREATE_CONTEXT,  /* the context */
    CLG_CALL_RELEASE_CONTEXT, /* the context; only its last release is recorded */
    CLG_CALL_OTHER,
    CLG_CALL_RELEASE_KERNEL,  /* the kernel; only an object's last release is recorded */
    CLG_CALL_RELEASE_PROGRAM, /* only its last release is recorded */
    CLG_N_CALL_KINDS,
} ClgCallKind;

typedef enum {
    CLG_COMMAND_KERNEL, /* also tasks, native kernels and command buffers */
    CLG_COMMAND_READ,   /* device to host */
    CLG_COMMAND_WRITE,  /* host to device */
    CLG_COMMAND_COPY,
    CLG_COMMAND_FILL,
    CLG_COMMAND_MAP,
    CLG_COMMAND_UNMAP,
    CLG_COMMAND_MIGRATE,
    CLG_COMMAND_MARKER,
    CLG_COMMAND_BARRIER,
    CLG_COMMAND_OTHER,
} ClgCommandKind;
