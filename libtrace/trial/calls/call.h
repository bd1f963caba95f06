/* A call of the program in a run of `clgantt try`, and the patches that the plan has for it. */
#pragma once

#include "libtrace/record/dispatch/mode.h"
#include "libtrace/trial/plan/plan.h"

/* Set from the first call on, if the process is part of a run. */
extern ClgPlan *clg_plan;

typedef struct {
    uint64_t key;               /* 0 unless the run has a use for it */
    uint32_t number;            /* how many calls this thread has made at the site before */
    const ClgPlannedSite *site; /* or NULL */
    cl_event event;             /* stands in where the program asks for none and we need one */
    bool replaces_blocking;     /* another function stands in for the program's blocking one */
    cl_event *waits;            /* a wait list of ours, freed when the call ends */
} ClgTriedCall;

typedef struct __attribute__((may_alias)) {
    ClgTriedCall *tried;
} ClgTriedState;

CLG_DEFINE_MODE_STATE(ClgTriedState, clg_tried_state, ClgInvocation)

static inline ClgTriedCall *clg_tried(const ClgInvocation *call)
{
    return clg_tried_state(call)->tried;
}

void clg_tried_call_begin(ClgTriedCall *tried, ClgInvocation *call);
void clg_tried_call_end(ClgTriedCall *tried);

/* The patch of a kind that is planned for this call, or NULL. `choice` may be NULL. */
const ClgPatch *clg_planned_patch(const ClgInvocation *call, ClgPatchKind kind, uint8_t *choice);

/* Whether the site has such a patch, be it for other calls. */
bool clg_site_has_patch(const ClgInvocation *call, ClgPatchKind kind);

static inline bool clg_run_is_learning(void)
{
    return clg_plan->purpose == CLG_PURPOSE_LEARN;
}

static inline bool clg_patches_apply(void)
{
    return clg_plan->purpose == CLG_PURPOSE_COMPARE || clg_plan->purpose == CLG_PURPOSE_TIME;
}

/* As clg_planned_patch, if it is to be applied in this run. */
static inline const ClgPatch *clg_patch_for(const ClgInvocation *call, ClgPatchKind kind)
{
    return clg_tried(call)->site != NULL && clg_patches_apply()
               ? clg_planned_patch(call, kind, NULL)
               : NULL;
}

/* Tells that the patch has made a difference to a call. */
static inline void clg_patch_took_effect(const ClgPatch *patch)
{
    if (!(clg_plan->found.took_effect & 1U << patch->trial))
        clg_plan->found.took_effect |= 1U << patch->trial;
}

/* A call of ours to the driver, which no table of objects sees. */
#define CLG_DRIVER(call, name, ...)                                                                \
    CLG_ASK(clg_route_for_questions((call)->route), name, __VA_ARGS__)

/* Makes the program's enqueue as another function, which the patches of the call then see. It
 * blocks if the program's would have. */
#define CLG_ENQUEUE_INSTEAD(call, blocking, name, ...)                                             \
    __extension__({                                                                                \
        ClgInvocation other;                                                                       \
        clg_call_init(&other, clg_route_for_questions((call)->route), CLG_FN_##name,               \
                      (call)->frame);                                                              \
        clg_tried(call)->replaces_blocking = (blocking);                                           \
        clg_tried_state(&other)->tried = clg_tried(call);                                          \
        clg_pass_##name(&other, __VA_ARGS__);                                                      \
    })

/* clg_apply_NAME handles a call between clg_tried_call_begin and its end. It is clg_pass_NAME,
 * unless a file defines it. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLG_HELPER(name, parameters)
#define CLG_WRAPPED(scope, Result, name, kind, parameters, arguments)                              \
    Result clg_apply_##name(ClgInvocation *call, CLG_UNPACK parameters);
#include "libtrace/record/routes/api.def"
#undef CLG_HELPER
#undef CLG_WRAPPED
/* NOLINTEND(bugprone-macro-parentheses) */
