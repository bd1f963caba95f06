/* What the rules about transfers that need not be made have in common. */
#pragma once

#include "libtrace/analysis/findings/rule.h"

/* What a read or a write repeats, or NULL if it repeats nothing. */
const ClgRepeat *clg_repeat_of(const ClgScene *scene, ClgIndex command);

/* Tells the collector of the transfers with that doubt, and of those that the trace does not
 * describe. */
void clg_repeats_note_unseen(const ClgScene *scene, ClgCollector *collector, ClgRepeatDoubts doubt);

/* What the transfer takes, in its call or on the device. */
ClgTime clg_time_of_transfer(const ClgScene *scene, ClgIndex command);

/* Says how many of the finding's repeats were compared whole, and makes the fix conditional on the
 * others. */
void clg_repeats_explain_proof(ClgDraft *draft);

/* Comparing contents, and what it does to the caches, makes the traced transfers slower. */
void clg_repeats_widen(const ClgDraft *draft, ClgInterval *interval);
