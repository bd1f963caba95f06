/* The two forms in which `diff` prints a comparison. */
#pragma once

#include "libtrace/compare/comparison.h"

#include <stdio.h>

/* With `all`, every row of every table. */
void clg_comparison_print_text(const ClgComparison *comparison, bool all);
void clg_comparison_print_json(const ClgComparison *comparison, FILE *stream);
