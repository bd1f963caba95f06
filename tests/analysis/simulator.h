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
    const char *platform;
    guint32 noise_seed; /* if not 0, every latency varies */
} SimDriver;

typedef uint32_t SimQueue, SimBuffer, SimEvent, SimThread, SimDevice;

typedef struct {
    SimQueue queue;
    ClgTime ns;
    SimBuffer writes;
    SimBuffer reads;
    ClgCommandKind kind;
    uint32_t groups; /* of a kernel; 0 is one */
    SimEvent after;
    bool blocking;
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

/* Until changed, calls lie in a function that main called from this line; 0 for main itself. */
void sim_in_helper(Sim *sim, const char *function, uint32_t line);

SimDevice sim_device(Sim *sim, ClgDeviceType type, uint32_t compute_units);
SimQueue sim_queue(Sim *sim, SimDevice device, bool out_of_order);

/* The context is filled in. `parent` is a handle here. */
SimBuffer sim_create(Sim *sim, uint32_t line, ClgMemory memory, ClgTime ns);
SimBuffer sim_buffer(Sim *sim);
void sim_release(Sim *sim, uint32_t line, SimBuffer buffer, ClgTime ns);
void sim_build(Sim *sim, uint32_t line, uint32_t fingerprint, ClgTime ns);

void sim_work(Sim *sim, ClgTime ns);
SimEvent sim_enqueue(Sim *sim, uint32_t line, SimCommand command);
void sim_flush(Sim *sim, uint32_t line, SimQueue queue);
void sim_poll(Sim *sim, uint32_t line, SimEvent event, ClgTime interval_ns);
SimEvent sim_user_event(Sim *sim, uint32_t line);
void sim_set_event(Sim *sim, uint32_t line, SimEvent event);

/* A wait for a command that cannot run never returns, and the process dies a second later. */
void sim_finish(Sim *sim, uint32_t line, SimQueue queue);
void sim_wait(Sim *sim, uint32_t line, SimEvent event);
