/* What the rules about waits have in common. */
#pragma once

#include "libtrace/analysis/findings/rule.h"

/* A wait that is repeated, and what it cost. */
typedef struct {
    ClgIndex call;
    ClgTime idle_ns; /* of the device, until the thread's next command started */
    bool ends_loop;  /* nothing follows soon, so it has to stay */
} ClgRepeatedWait;

typedef void (*ClgWaitVisitor)(const ClgScene *scene, ClgCollector *collector,
                               const ClgRepeatedWait *wait);

/* Visits, last first, the waits in loops that no finding has claimed. */
void clg_waits_visit_repeated(const ClgScene *scene, ClgCollector *collector, ClgWaitVisitor visit);

/* Adds the wait as an instance, which the fix keeps if it ends its loop. */
void clg_waits_add(ClgCollector *collector, const ClgRepeatedWait *wait, ClgRemedyKind remedy);

/* These are for a finding that removes waits. The first widens its interval by the uncertainty of
 * the device's latencies, and the second adds those latencies to its evidence. */
void clg_waits_widen(const ClgDraft *draft, ClgInterval *interval);
void clg_waits_explain_latency(ClgDraft *draft);

/* How many waits on the blamed line bring data and are left alone by the fix. */
uint32_t clg_waits_count_staying(const ClgDraft *draft);
