/* Times, sizes and percentages as people type them: "1.5s", "1,5 s", "2 MS", "5%", "512MiB".
 * Options and the recorder's variables share this one parser, so it needs only libc. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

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

/* Why a text was refused, as a sentence for the user. It may quote invalid UTF-8. */
typedef struct {
    char text[200];
} ClgRefusal;

/* `units` are the ClgUnit bits that are allowed; 0 needs no unit. `subject` stands in the refusal:
 * "the limit 'idle'", "--from". */
bool clg_amount_parse(const char *text, unsigned units, const char *subject, ClgQuantity *quantity,
                      ClgRefusal *refusal);

/* A time above 0. A NULL text gives 0. */
bool clg_amount_parse_length(const char *text, const char *subject, int64_t *ns,
                             ClgRefusal *refusal);

/* Returns false. */
bool clg_amount_refuse(ClgRefusal *refusal, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
