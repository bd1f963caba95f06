#pragma once

#include "tests/analysis/simulator.h"

enum { SIM_MOST_UNITS = 64 };

typedef struct {
    ClgTime free_at[SIM_MOST_UNITS];
    ClgTime busy_until;
} SimDeviceState;

/* A command that has not been given its times yet. */
typedef struct {
    ClgIndex command;
    SimCommand request;
    ClgTime submit_ns; /* or CLG_NO_TIME */
} SimPending;

typedef struct {
    GArray *pending;
    GArray *ends; /* of all its commands, if the driver limits their number */
    ClgTime busy_until;
    ClgTime barrier_end;
} SimQueueState;

typedef struct {
    ClgTime now;
    ClgTime cpu_ns;
    ClgTime runnable_ns;
    ClgTime sampled_at;
    ClgIndex context;
} SimThreadState;

struct Sim {
    SimDriver driver;
    ClgModel *model;
    GRand *noise;
    ClgIndex thread;
    const char *helper;
    uint32_t helper_line;
    bool leaks;
    ClgIndex last_build;
    ClgSpan stop;
    GArray *threads;
    GArray *devices;
    GArray *queues;
    GHashTable *known;    /* sites, shapes and use sets, by a description */
    GHashTable *used;     /* buffers */
    GHashTable *compiled; /* shapes */
    GHashTable *setters;  /* of user events */
};

#define SIM_STATE(sim, Type, array, index) (&g_array_index((sim)->array, Type, index))

#define SIM_QUICK_CALL_NS 500

static inline SimThreadState *sim_current(const Sim *sim)
{
    return SIM_STATE(sim, SimThreadState, threads, sim->thread);
}

static inline ClgIndex sim_current_process(const Sim *sim)
{
    return sim->model->threads[sim->thread].process;
}

/* Gives the index of what `key` describes, and takes the key. Returns whether it is new, and so is
 * `next`. */
bool sim_is_new(Sim *sim, char *key, ClgIndex next, ClgIndex *index);

ClgIndex sim_add_call(Sim *sim, uint32_t line, ClgSite site, ClgIndex object, ClgTime ns);

/* Adds the command of the next call, with no times yet. */
ClgIndex sim_add_command(Sim *sim, const SimCommand *request);

ClgTime sim_latency(Sim *sim, ClgTime usual_ns);

/* When an event completes, or CLG_NO_TIME if that is not decided. */
ClgTime sim_event_time(const Sim *sim, SimEvent event);

/* Submits what a queue holds, and gives times to all commands that can have them. */
void sim_submit(Sim *sim, ClgIndex queue, ClgTime at_ns);
void sim_schedule(Sim *sim, ClgIndex queue);

/* Makes the model what a recording would have left: in order of time, and with its stop. */
void sim_complete_model(Sim *sim);
