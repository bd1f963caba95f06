/* A fault may dominate one stretch of a long run, a burst, and be small beside the whole. */
#pragma once

#include "libtrace/analysis/base/results.h"

/* What a rule's instances lose in each short period of a run. All zeros if the run is too short. */
typedef struct {
    ClgTime *loss_ns;
    uint32_t n_periods;
    ClgTime period_ns;
} ClgLossCurve;

ClgLossCurve clg_loss_curve_new(const ClgAnalysis *analysis);
void clg_loss_curve_clear(ClgLossCurve *curve);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClgLossCurve, clg_loss_curve_clear)

static inline void clg_loss_curve_add(ClgLossCurve *curve, ClgTime at_ns, ClgTime loss_ns)
{
    if (curve->n_periods > 0)
        curve->loss_ns[MIN(at_ns / curve->period_ns, curve->n_periods - 1)] +=
            CLAMP(loss_ns, 0, curve->period_ns);
}

/* Returns the span whose loss exceeds `factor` times the threshold by the most. The span is empty
 * if there is none. */
ClgSpan clg_find_burst(const ClgAnalysis *analysis, const ClgLossCurve *curve, int factor);

/* Gives the finding that burst, if most of its instances lie in it. */
void clg_finding_set_burst(const ClgModel *model, ClgFinding *finding, ClgSpan burst);

/* The finding's burst, in the times of the whole trace. Both ends are CLG_NO_TIME if it has
 * none. */
ClgSpan clg_burst_of(const ClgModel *model, const ClgFinding *finding);

/* Adds any burst to the finding's message. */
void clg_finding_tell_of_burst(const ClgModel *model, ClgFinding *finding);
