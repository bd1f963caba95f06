/* The keys of `report --json` on the program's own code. */
#pragma once

#include "cli/output/json.h"
#include "libtrace/summary/summary.h"

void clg_json_add_host(JsonBuilder *json, const ClgSummary *summary);
