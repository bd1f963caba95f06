/* Times, sizes and percentages as people type them: "1.5s", "1,5 s", "2 MS", "5%", "512MiB". */
#pragma once

#include "libtrace/model/model.h"

typedef enum {
    CLG_UNIT_TIME = 1 << 0,  /* nanoseconds */
    CLG_UNIT_SHARE = 1 << 1, /* 1 is the whole */
    CLG_UNIT_BYTES = 1 << 2,
    CLG_UNIT_COUNT = 1 << 3, /* a number with no unit */
} ClgUnit;

typedef struct {
    ClgUnit unit;
    double value;
} ClgQuantity;

/* Lower case, with one spelling of micro, and spaces in place of no-break spaces. */
char *clg_quantity_fold(const char *text);

/* `units` are the ClgUnit bits that are allowed; 0 needs no unit. `subject` stands in the error:
 * "the limit 'idle'", "--from". */
bool clg_quantity_parse(const char *text, unsigned units, const char *subject,
                        ClgQuantity *quantity, GError **error);

/* A time above 0. A NULL text gives 0. */
bool clg_quantity_parse_length(const char *text, const char *subject, ClgTime *ns, GError **error);
