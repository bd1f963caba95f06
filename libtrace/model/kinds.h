/* The kinds of things in a trace. The recorder uses them too, so this needs no GLib, and spools
 * hold their values, so new ones go at the end. */
#pragma once

#define CLG_MAX_CALLS 200000000U

typedef enum {
    CLG_DEVICE_CPU,
    CLG_DEVICE_GPU,
    CLG_DEVICE_ACCELERATOR,
    CLG_DEVICE_OTHER,
} ClgDeviceType;

typedef enum {
    CLG_MEMORY_BUFFER,
    CLG_MEMORY_SUB_BUFFER,
    CLG_MEMORY_IMAGE,
    CLG_MEMORY_PIPE,
    CLG_MEMORY_SVM,
} ClgMemoryKind;

typedef enum {
    CLG_ACCESS_READ = 1,
    CLG_ACCESS_WRITE = 2,
} ClgAccess;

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
    CLG_CALL_CREATE_KERNEL,
    CLG_CALL_CREATE_MEMORY,   /* the memory object */
    CLG_CALL_RELEASE_MEMORY,  /* the memory object; only its last release is recorded */
    CLG_CALL_CREATE_QUEUE,    /* the queue */
    CLG_CALL_RELEASE_QUEUE,   /* the queue; any release flushes it */
    CLG_CALL_CREATE_CONTEXT,  /* the context */
    CLG_CALL_RELEASE_CONTEXT, /* the context; only its last release is recorded */
    CLG_CALL_OTHER,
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
