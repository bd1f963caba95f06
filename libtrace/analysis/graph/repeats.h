/* Finds the reads and writes whose destination already held the same bytes. */
#pragma once

#include "libtrace/analysis/graph/graph.h"
#include "libtrace/analysis/graph/storage.h"

typedef enum {
    CLG_REPEAT_NONE,
    CLG_REPEAT_WRITE,      /* of what an earlier write had put into that range */
    CLG_REPEAT_READ,       /* of what an earlier transfer had moved from or to that range */
    CLG_REPEAT_ROUND_TRIP, /* a write of what an earlier read had fetched */
} ClgRepeatKind;

/* What the trace can neither show nor rule out about a transfer. */
typedef enum {
    CLG_MAY_REPEAT = 1 << 0, /* that it is a CLG_REPEAT_WRITE or a CLG_REPEAT_READ */
    CLG_MAY_RETURN = 1 << 1, /* that it is a CLG_REPEAT_ROUND_TRIP */
} ClgRepeatDoubts;

typedef struct {
    ClgIndex earlier; /* the command that it repeats */
    ClgIndex suspect; /* a command between the two that may have changed the range, or CLG_NONE */
    uint8_t kind;     /* ClgRepeatKind */
    bool is_proven;   /* false if only a sample of its bytes was compared */
    uint8_t doubts;   /* ClgRepeatDoubts */
} ClgRepeat;

/* One for each of the model's transfers; NULL if none repeats or may repeat. */
ClgRepeat *clg_find_repeats(const ClgGraph *graph, const ClgStorage *storage);
