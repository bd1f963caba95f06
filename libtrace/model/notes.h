/* Some notes also tell the analysis what a trace lacks. */
#pragma once

#include "libtrace/model/model.h"

#include <string.h>

static inline bool clg_model_has_note(const ClgModel *model, const char *topic)
{
    for (ClgIndex i = 0; i < model->n_notes; i++) {
        if (strcmp(model->notes[i].topic, topic) == 0)
            return true;
    }
    return false;
}
