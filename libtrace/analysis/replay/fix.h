/* A change to a program, in terms that a replay can carry out. */
#pragma once

#include "libtrace/analysis/base/results.h"
#include "libtrace/analysis/graph/timing-cost.h"

/* What becomes of one call, or of the command that it enqueued. */
enum {
    CLG_DO_SKIP = 1 << 0,       /* the call is not made */
    CLG_DO_NOT_WAIT = 1 << 1,   /* it returns at once; later commands still follow the earlier */
    CLG_DO_WAIT_LATER = 1 << 2, /* it returns at once; later commands are free to overtake */
    CLG_DO_LAUNCH = 1 << 3,     /* the command starts as soon as the program lets it */
    CLG_DO_UNHOLD = 1 << 4,     /* and the runtime lets kernels overlap from now on */
    CLG_DO_CUT_QUEUE = 1 << 5,  /* the command ignores the order of its queue */
    CLG_DO_CUT_EVENTS = 1 << 6, /* ... and its wait list */
    CLG_DO_FUSE = 1 << 7, /* with MERGE: the hand-over that its measured length includes goes */
    CLG_DO_DROP = 1 << 8, /* the command is not enqueued; what followed it still follows the rest */
    CLG_DO_MERGE = 1 << 9,         /* the same, and the next command of its queue does its work */
    CLG_DO_SWITCH_QUEUE = 1 << 10, /* it and those behind it go to the other of two queues */
    CLG_DO_OWN_MEMORY = 1 << 11,   /* it shares no memory with commands of that other queue */
    CLG_DO_HURRY = 1 << 12, /* with LAUNCH: after the least hand-over, not this trace's usual one */
    CLG_DO_PREPARE = 1 << 13, /* the trim is of the host's time just before the call */
};

typedef uint16_t ClgActions;

enum {
    CLG_DO_REMOVE = CLG_DO_DROP | CLG_DO_MERGE,
    CLG_DO_OMIT = CLG_DO_SKIP | CLG_DO_REMOVE,
    CLG_DO_RETURN = CLG_DO_OMIT | CLG_DO_NOT_WAIT | CLG_DO_WAIT_LATER,
    CLG_DO_REORDER = CLG_DO_WAIT_LATER | CLG_DO_UNHOLD | CLG_DO_CUT_QUEUE | CLG_DO_CUT_EVENTS |
                     CLG_DO_SWITCH_QUEUE,
};

/* What a remedy does to a call through the driver or the hardware. Only the rule can estimate
 * that. */
typedef enum {
    CLG_EXPECT_SHORTER,         /* its command, or else the call itself, takes `ns` less */
    CLG_EXPECT_LESS_HOST_WORK,  /* the host gets to the call `ns` sooner */
    CLG_EXPECT_PROMPT_START,    /* the driver has nothing to prepare before the command starts */
    CLG_EXPECT_PROMPT_HANDOVER, /* nor anything to clear up after the command before it */
    CLG_EXPECT_NO_HOLDING,      /* the driver lets the command run beside others */
    CLG_EXPECT_NO_STALL,        /* the call returns without waiting for the device */
    CLG_EXPECT_EARLIER_START,   /* only names a command that the replay will start earlier */
    CLG_N_EXPECTATIONS,
} ClgExpectation;

typedef struct {
    ClgIndex call;
    float ns;
    ClgExpectation expectation;
} ClgEffect;

/* The stretch of time that an instance lost. */
typedef enum {
    CLG_LOSS_IN_CALL,
    CLG_LOSS_IN_COMMAND,
    CLG_LOSS_IN_WAKING,   /* as CLG_LOSS_AFTER_CALL, but only until the host begins to work */
    CLG_LOSS_AFTER_CALL,  /* the device's idle stretch in which the call returned */
    CLG_LOSS_BEFORE_CALL, /* since the call before it on its thread */
    CLG_LOSS_UNTIL_START, /* from the call to the start of its command */
    CLG_LOSS_IN_START_UP, /* from the beginning of its process to the call */
    CLG_LOSS_IN_TEARDOWN, /* from the end of the call and its command to that of the process */
} ClgLossShape;

/* What a finding needs beside its remedies, to be replayed, drawn and worded. */
struct ClgFix {
    ClgEffect *effects;
    uint32_t n_effects;
    ClgLossShape loss_shape;
    const char *instance_noun; /* as in ClgRule */
};

bool clg_fix_changes_replay(const ClgFinding *finding);

/* Fixes laid over a model. All zeros changes nothing. */
typedef struct {
    ClgActions *actions;         /* for each call, or NULL */
    float *trim_ns;              /* for each call, or NULL */
    float *prepare_ns;           /* the same, for CLG_DO_PREPARE */
    ClgActions any;              /* all actions together */
    const ClgTimingCost *timing; /* for each call, to be left out; or NULL. It is not owned. */
} ClgChanges;

void clg_changes_add(ClgChanges *changes, const ClgModel *model, const ClgFinding *finding);
ClgChanges clg_changes_copy(const ClgChanges *changes, const ClgModel *model);
void clg_changes_clear(ClgChanges *changes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgChanges, clg_changes_clear)

/* What is left of the length of a call, or of its command. */
static inline ClgTime clg_changes_trim(const ClgChanges *changes, ClgIndex call, ClgTime length_ns)
{
    if (changes->trim_ns == NULL)
        return length_ns;
    ClgTime trim = (ClgTime)MIN(changes->trim_ns[call], (float)CLG_MAX_TIME);
    return MAX(0, length_ns - trim);
}

static inline ClgActions clg_changes_for(const ClgChanges *changes, ClgIndex call)
{
    return changes->actions != NULL ? changes->actions[call] : 0;
}

/* Whether the call is not made any more, or enqueues nothing. */
static inline bool clg_changes_omit(const ClgChanges *changes, ClgIndex call)
{
    return clg_changes_for(changes, call) & CLG_DO_OMIT;
}

/* Whether its command goes, because it is dropped or merged. */
static inline bool clg_changes_remove_command(const ClgChanges *changes, ClgIndex call)
{
    return clg_changes_for(changes, call) & CLG_DO_REMOVE;
}

static inline bool clg_changes_merge(const ClgChanges *changes, ClgIndex call)
{
    return clg_changes_for(changes, call) & CLG_DO_MERGE;
}

static inline bool clg_changes_end_wait(const ClgChanges *changes, ClgIndex call)
{
    return clg_changes_for(changes, call) & CLG_DO_RETURN;
}

static inline bool clg_changes_start_promptly(const ClgChanges *changes, ClgIndex call)
{
    return clg_changes_for(changes, call) & CLG_DO_LAUNCH;
}
