/* The file that `clgantt try` shares with the processes of one run. It says what to change, and
 * takes what the run finds out. It is large and sparse, and both sides map it. Needs only libc. */
#pragma once

#include "libtrace/drivers/build-options.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define CLG_PLAN_VARIABLE "CLGANTT_TRY_PLAN"

enum {
    CLG_MOST_TRIALS = 32,
    CLG_MOST_PATCHES = 1 << 14,
    CLG_MOST_CHOICES = 1 << 28,
    CLG_MOST_ARRIVALS = 1 << 22,
    CLG_MOST_TOUCH_FRAMES = 64,
    CLG_MOST_LANES = 8,
};

typedef enum {
    CLG_PURPOSE_LEARN,   /* nothing changes; data that reaches the host is listed */
    CLG_PURPOSE_WATCH,   /* nothing changes; memory that the patches would delay is guarded */
    CLG_PURPOSE_COMPARE, /* the patches apply; data that reaches the host must be as listed */
    CLG_PURPOSE_TIME,    /* the patches apply, and nothing else is added */
} ClgPurpose;

/* Each is carried out by a file of ../remedies. */
typedef enum {
    CLG_PATCH_DROP_WAIT,
    CLG_PATCH_DEFER_WAIT, /* values[1]: whether it is due before the next enqueue */
    CLG_PATCH_SLEEP_IN_POLLS,
    CLG_PATCH_FLUSH,
    CLG_PATCH_MARK_EVENT, /* for the next to drop */
    CLG_PATCH_DROP_EVENT,
    CLG_PATCH_CHAIN_QUEUE, /* the choice is the lane, from 1; values[0]: how many there are */
    CLG_PATCH_THREAD_QUEUE,
    CLG_PATCH_SKIP_TRANSFER,  /* values[1]: whether the next patch needs to know of a read */
    CLG_PATCH_COPY_ON_DEVICE, /* at a write of what a skipped read would have brought */
    CLG_PATCH_FILL,
    CLG_PATCH_PIN_MEMORY,
    CLG_PATCH_INVALIDATE_MAP,
    CLG_PATCH_REUSE,        /* objects of different choices are kept apart */
    CLG_PATCH_BUFFER_FLAGS, /* values: those to add, and those to remove */
    CLG_PATCH_WARM_UP_BUFFER,
    CLG_PATCH_LOCAL_SIZE,    /* values: the size */
    CLG_PATCH_BUILD_OPTIONS, /* `text` is added; with values[0], it is removed */
    CLG_PATCH_KEEP_BINARY,   /* where a program is made, and where it is built */
    CLG_N_PATCH_KINDS,
} ClgPatchKind;

/* Whether the host then goes on before a command has ended. values[0] of such a patch says whether
 * events must order the queues in place of the wait. */
static inline bool clg_patch_removes_wait(ClgPatchKind kind)
{
    return kind == CLG_PATCH_DROP_WAIT || kind == CLG_PATCH_DEFER_WAIT ||
           kind == CLG_PATCH_SKIP_TRANSFER || kind == CLG_PATCH_COPY_ON_DEVICE;
}

/* A change at one site. It has a choice for each call that a thread makes there, in order: 0 leaves
 * that call alone, as are those past the last. With no choices, every call has the choice 1. */
typedef struct {
    ClgPatchKind kind;
    uint32_t trial;
    uint32_t first_choice;
    uint32_t n_choices;
    uint64_t values[3];
    char text[128];
} ClgPatch;

/* A trial's stretch lasts from the first call at a site that begins it, to the last return at one
 * that ends it. */
typedef struct {
    uint64_t key;
    char function[64];
    uint32_t first_patch;
    uint32_t n_patches;
    uint32_t begins; /* a bit for each trial */
    uint32_t ends;
} ClgPlannedSite;

/* Data that reached the host at a site. A learning run lists each with the hash of its bytes, and
 * the call's number among those of its thread there. A comparing run gets them by site and then by
 * token, with how many times each may still come. */
typedef struct {
    uint64_t site;
    uint64_t token;
    _Atomic uint32_t number;
    bool is_hint; /* then it is no arrival, and the token tells whether a change fits the call */
} ClgArrival;

static inline int clg_compare_arrivals(const void *a, const void *b)
{
    const ClgArrival *x = a;
    const ClgArrival *y = b;
    if (x->site != y->site)
        return x->site < y->site ? -1 : 1;
    return (x->token > y->token) - (x->token < y->token);
}

/* The token for a site whose data is left out. Other tokens are a hash alone, where threads share
 * the work differently in each run, or else this. */
enum { CLG_ANY_DATA = 0 };

static inline uint64_t clg_ordered_token(uint64_t hash, uint32_t number)
{
    return hash + (number + (uint64_t)1) * 0x9e3779b97f4a7c15;
}

/* Why a checking run ended itself. */
typedef enum {
    CLG_ALARM_NONE,
    CLG_ALARM_OTHER_DATA, /* at `alarm_site` */
    CLG_ALARM_READ,       /* the host touched guarded memory, with the stack in `touch` */
    CLG_ALARM_WRITE,
    CLG_ALARM_RELEASE,
    CLG_ALARM_MAYBE, /* likewise, but the access may have missed it, or done no harm */
    CLG_ALARM_BLIND, /* memory could not be guarded */
} ClgAlarm;

typedef struct {
    uint64_t offset; /* of a return address in the module, or the line of a script */
    char path[512];
    char script_function[128]; /* empty for machine code */
} ClgTouchFrame;

/* All zeros when a run begins. */
typedef struct {
    _Atomic uint64_t n_commands; /* that the program asked for; not counted in a timed run */
    _Atomic uint32_t n_arrivals;
    _Atomic int64_t n_uncompared;   /* objects that a device wrote in place, and no command read */
    _Atomic bool has_unseen_writes; /* a command could write host memory out of sight */
    _Atomic uint32_t n_shared_watches; /* stretches with guards in which other threads ran */
    _Atomic bool has_made_up_timings;
    _Atomic uint32_t took_effect; /* a bit for each trial */
    _Atomic int64_t begin_ns[CLG_MOST_TRIALS];
    _Atomic int64_t end_ns[CLG_MOST_TRIALS];
    _Atomic int64_t excluded_ns; /* taken by work that the real fix would not do */
    _Atomic ClgAlarm alarm;
    uint64_t alarm_site;
    uint32_t n_touch_frames;
    ClgTouchFrame touch[CLG_MOST_TOUCH_FRAMES]; /* innermost first */
} ClgRunFindings;

/* Each process that calls OpenCL holds a shared lock on the file until it ends. */
typedef struct {
    ClgPurpose purpose;
    uint32_t
        slowdown;    /* the run takes so many times as long, so that what depends on time differs */
    uint32_t trials; /* a bit for each whose patches count */
    uint32_t n_sites;
    uint32_t n_expected;
    bool compares_data;
    ClgRunFindings found;
    ClgPlannedSite sites[CLG_MOST_PATCHES]; /* by key */
    ClgPatch patches[CLG_MOST_PATCHES];
    ClgArrival arrivals[CLG_MOST_ARRIVALS];
    uint8_t choices[CLG_MOST_CHOICES];
} ClgPlan;
