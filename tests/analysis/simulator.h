/* Runs a make-believe program on a make-believe driver and builds its trace.
 *
 * A test acts as the program: each function is one call by the current thread, made from the
 * given line of "program.c". Handles count from 1, so that 0 is none. */
#pragma once

#include "libtrace/analysis/analysis.h"

#define US ((ClgTime)1000)
#define MS ((ClgTime)1000000)

/* Latencies of the driver. */
#define SIM_ENQUEUE_NS (2 * US)
#define SIM_LAUNCH_NS (20 * US)
#define SIM_HANDOFF_NS (3 * US)
#define SIM_WAKE_NS (15 * US)

typedef struct {
    bool lazy;             /* submits only at a flush or a wait */
    bool takes_turns;      /* runs one kernel at a time on a device */
    bool first_use_blocks; /* an enqueue with a fresh host buffer waits for the device */
    bool reads_block;      /* also those that were not asked to */
    bool no_times;         /* as with --host-only */
    uint32_t queue_depth;  /* an enqueue waits while so many commands are pending; 0: no limit */
    ClgTime compile_ns;    /* before the first launch of a kernel */
    ClgTime first_use_ns;  /* added to a command that uses a buffer first */
    bool spins;            /* a waiting thread uses its core */
    ClgTime core_wait_ns;  /* the machine is busy: a thread that wakes waits so long for a core */
    uint32_t slowness;     /* launches and wake-ups take so many times as long; 0 is 1 */
    const char *platform;
    guint32 noise_seed; /* if not 0, every latency varies */
} SimDriver;

typedef uint32_t SimQueue, SimBuffer, SimEvent, SimThread, SimDevice, SimContext, SimKernel;

/* The sizes of a one-dimensional kernel. */
typedef struct {
    uint64_t global;
    uint64_t local; /* 0 lets the driver choose */
    uint32_t preferred_multiple;
    bool is_required;
} SimSizes;

/* The host's side of a read or a write; see ClgTransfer. */
typedef struct {
    uint64_t address; /* 0 records no transfer, as in an old trace */
    int64_t offset;
    uint32_t content;
    uint32_t glimpse;
    ClgHostMemory memory;
} SimData;

typedef struct {
    SimQueue queue;
    ClgTime ns;
    SimBuffer writes;
    SimBuffer reads;
    ClgCommandKind kind;
    uint32_t groups; /* of a kernel; 0 is one */
    SimEvent after;
    bool blocking;
    SimBuffer may_write; /* a further argument, which is open to reads and writes */
    int64_t bytes;       /* 0 for a size that suits the length */
    SimData data;
    const char *name; /* of a kernel; NULL is "step" */
    SimSizes sizes;   /* replace those that follow from `groups` */
    ClgReach reach;   /* 0 is CLG_REACH_LISTED */
    bool runs_singly;
    int32_t private_bytes; /* of a kernel */
    int32_t spill_bytes;
} SimCommand;

typedef struct Sim Sim;

/* Starts with one process and its main thread. */
Sim *sim_new(SimDriver driver);

/* Ends all processes. */
ClgModel *sim_end(Sim *sim);

void sim_process(Sim *sim, ClgTime begin_ns);
SimThread sim_thread(Sim *sim);                 /* starts now; does not become current */
SimThread sim_switch(Sim *sim, SimThread next); /* returns the thread that was current */
void sim_join(Sim *sim, SimThread thread);
ClgTime sim_now(const Sim *sim);

/* The index of the next call, which holds as long as the threads take turns. */
ClgIndex sim_next_call(const Sim *sim);

/* The whole program stands still from a time on. Only sim_end moves what comes later. */
void sim_stop(Sim *sim, ClgTime at_ns, ClgTime ns);

/* Until changed, the program never releases what its calls make. */
void sim_leak(Sim *sim, bool leaks);

/* Until changed, calls lie in a function that main called from this line; 0 for main itself. */
void sim_in_helper(Sim *sim, const char *function, uint32_t line);

SimDevice sim_device(Sim *sim, ClgDeviceType type, uint32_t compute_units);
SimQueue sim_queue(Sim *sim, SimDevice device, bool out_of_order); /* with no call */

/* The thread's later queues and buffers belong to the new context. */
SimContext sim_create_context(Sim *sim, uint32_t line, ClgTime ns);
SimQueue sim_create_queue(Sim *sim, uint32_t line, SimDevice device, ClgTime ns);
SimKernel sim_create_kernel(Sim *sim, uint32_t line, const char *name,
                            ClgTime ns); /* of the last build */

/* Makes a program, or releases any object but a buffer. Programs have the handle 0. */
void sim_call(Sim *sim, uint32_t line, ClgCallKind kind, uint32_t handle, ClgTime ns);

/* The context is filled in. `parent` is a handle here. */
SimBuffer sim_create(Sim *sim, uint32_t line, ClgMemory memory, ClgTime ns);
SimBuffer sim_buffer(Sim *sim);
void sim_release(Sim *sim, uint32_t line, SimBuffer buffer, ClgTime ns);
void sim_build(Sim *sim, uint32_t line, uint32_t fingerprint, ClgTime ns);

void sim_work(Sim *sim, ClgTime ns);
SimEvent sim_enqueue(Sim *sim, uint32_t line, SimCommand command);
void sim_flush(Sim *sim, uint32_t line, SimQueue queue);
/* Gives up after a second if the event cannot complete. */
void sim_poll(Sim *sim, uint32_t line, SimEvent event, ClgTime interval_ns);
SimEvent sim_user_event(Sim *sim, uint32_t line);
void sim_set_event(Sim *sim, uint32_t line, SimEvent event);

/* A wait for a command that cannot run never returns, and the process dies a second later. */
void sim_finish(Sim *sim, uint32_t line, SimQueue queue);
void sim_wait(Sim *sim, uint32_t line, SimEvent event);
