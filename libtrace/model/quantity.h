/* Wraps the parser of amount.h, and reports its refusals as GErrors. */
#pragma once

#include "libtrace/model/amount.h"
#include "libtrace/model/model.h"

/* Lower case, with one spelling of micro, and spaces in place of no-break spaces. */
char *clg_quantity_fold(const char *text);

/* Sets a usage error, and returns false. */
bool clg_quantity_refuse(const ClgRefusal *refusal, GError **error);

bool clg_quantity_parse(const char *text, unsigned units, const char *subject,
                        ClgQuantity *quantity, GError **error);
bool clg_quantity_parse_length(const char *text, const char *subject, ClgTime *ns, GError **error);
