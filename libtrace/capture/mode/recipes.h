/* How each of the program's OpenCL programs was made, as the pieces of a launch's file. Headers are
 * read when it is built, since they may be gone later. */
#pragma once

#include "libtrace/record/objects/ownership.h"

#include <stddef.h>

typedef struct {
    char *bytes;
    size_t size;
    bool is_lost; /* memory ran out, or an input was made unseen */
} ClgProgramRecipe;

/* It lasts for ever. `bytes` is NULL for a program that was made or built unseen. */
ClgProgramRecipe clg_recipe_find(ClgObjectId program);
