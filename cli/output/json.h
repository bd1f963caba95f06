/* Shorthand over JsonBuilder. `name` is the member's, or NULL inside an array. A value that the
 * model marks as unknown becomes null. */
#pragma once

#include "libtrace/analysis/analysis.h"
#include "libtrace/summary/summary.h"

#include <json-glib/json-glib.h>
#include <stdio.h>

void clg_json_begin_object(JsonBuilder *json, const char *name);
void clg_json_begin_array(JsonBuilder *json, const char *name);

void clg_json_null(JsonBuilder *json, const char *name);
void clg_json_bool(JsonBuilder *json, const char *name, bool value);
void clg_json_int(JsonBuilder *json, const char *name, int64_t value); /* or CLG_NO_TIME */
void clg_json_status(JsonBuilder *json, const char *name, int32_t value);
void clg_json_id(JsonBuilder *json, const char *name, ClgIndex index); /* as in the database */
void clg_json_ratio(JsonBuilder *json, const char *name, ClgTime part, ClgTime whole);
void clg_json_string(JsonBuilder *json, const char *name, const char *value);
void clg_json_strings(JsonBuilder *json, const char *name, char **values);

typedef void ClgJsonMembers(JsonBuilder *json, const ClgSummary *summary, ClgIndex index);

/* An array of `count` objects. */
void clg_json_objects(JsonBuilder *json, const char *name, const ClgSummary *summary,
                      uint32_t count, ClgJsonMembers *add_members);

/* The members `file`, `line`, `caller`, `module` and `offset`. `frame` may be NULL. */
void clg_json_place(JsonBuilder *json, const ClgFrame *frame);

/* The members that the `findings` or `leads` view has as columns, and the rest of its place. */
void clg_json_finding(JsonBuilder *json, const ClgAnalysis *analysis, const ClgFinding *finding);

/* The members that the `trials` view has as columns. */
void clg_json_trial_members(JsonBuilder *json, const ClgModel *model, const ClgTrial *trial,
                            ClgIndex index);

/* The members that say which kernel, transfer or call site this is, and its durations. */
void clg_json_group(JsonBuilder *json, const ClgModel *model, ClgGrouping grouping,
                    const ClgGroup *group);

/* A figure of the group, which is unknown if no member has times. */
void clg_json_group_time(JsonBuilder *json, const char *name, const ClgGroup *group, ClgTime time);

char *clg_json_to_text(JsonBuilder *json, bool pretty);
void clg_json_print(JsonBuilder *json, FILE *stream);
