/* Finds the same thing in two traces, although its line has shifted or its file has moved. */
#pragma once

#include "libtrace/model/model.h"

typedef struct {
    const char *what;      /* only items that agree in this can match */
    const ClgFrame *frame; /* or NULL */
    const char *subject;   /* what else tells it apart, such as the kernel it launches; or NULL */
    uint32_t count;
    ClgIndex partner; /* the result: an item of the other side, or CLG_NONE */
} ClgMatchItem;

typedef struct {
    ClgMatchItem *items;
    uint32_t n_items;
} ClgMatchSide;

void clg_match(ClgMatchSide *before, ClgMatchSide *after);
