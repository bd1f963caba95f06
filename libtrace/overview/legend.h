/* A name and an ink for each command and call of a run. */
#pragma once

#include "libtrace/summary/summary.h"

/* What a slice is drawn with. The theme gives each ink its colour. */
typedef enum {
    CLG_INK_KERNEL, /* the first of CLG_N_KERNEL_INKS */
    CLG_INK_WRITE = 8,
    CLG_INK_READ,
    CLG_INK_OTHER_TRANSFER,
    CLG_INK_MARKER,
    CLG_INK_WAIT,
    CLG_INK_POLL,
    CLG_INK_BUILD,
    CLG_INK_CALL,
    CLG_N_INKS,
} ClgInk;

enum { CLG_N_KERNEL_INKS = CLG_INK_WRITE };

/* All commands of one kernel name, or of one type. */
typedef struct {
    char *label; /* printable */
    ClgInk ink;
    ClgTime total_ns;
} ClgName;

typedef struct {
    const ClgSummary *summary;
    GPtrArray *names; /* of ClgName, largest total first */
    ClgName **name_of_shape;
    uint8_t *ink_of_site;
    uint32_t call_inks; /* a bit for each ink that a call has */
} ClgLegend;

/* Kernels get the inks in the order of their time, so the largest differ most. Those that also
 * occur in `like`, which may be NULL, keep the inks they have there. */
ClgLegend *clg_legend_new(const ClgSummary *summary, const ClgLegend *like);
void clg_legend_free(ClgLegend *legend);

/* Of two legends of one run. */
bool clg_legends_have_same_inks(const ClgLegend *a, const ClgLegend *b);

static inline const ClgName *clg_legend_command_name(const ClgLegend *legend, ClgIndex command)
{
    return legend->name_of_shape[legend->summary->model->commands[command].shape];
}
