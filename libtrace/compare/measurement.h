/* What a change saves, from the times of runs with it and without. */
#pragma once

#include "libtrace/model/model.h"

/* With fewer rounds, even times that do not overlap at all may be chance. */
enum { CLG_FEWEST_ROUNDS = 5, CLG_MOST_ROUNDS = 40 };

/* The median of all differences between the two lists, and its 99% interval by ranks (Hodges and
 * Lehmann). That assumes nothing about the noise, so a run that was disturbed does no harm. Under
 * CLG_FEWEST_ROUNDS, the interval spans all differences and proves nothing. */
ClgMeasurement clg_measure_saving(const ClgTime *unchanged, const ClgTime *changed,
                                  uint32_t rounds);

/* The outcome so far, for a run that takes `run_ns` as a whole. `is_final` tells whether more
 * rounds would be of no use. */
ClgTrialOutcome clg_measurement_judge(ClgMeasurement measured, uint32_t rounds, ClgTime run_ns,
                                      bool *is_final);
