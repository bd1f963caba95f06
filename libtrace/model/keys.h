/* Numbers the distinct keys by which things are grouped. The model interns its strings, so a key
 * holds their addresses. */
#pragma once

#include "libtrace/model/model.h"

enum { CLG_KEY_WORDS = 10 };

typedef struct {
    uint64_t words[CLG_KEY_WORDS];
} ClgKey;

GHashTable *clg_keys_new(void);

/* Keys are numbered from 0, as they are first met. */
ClgIndex clg_keys_number(GHashTable *keys, ClgKey key);

/* The same for all frames of one source line, in any process. It takes the first two words.
 * `frame` may be NULL. */
ClgKey clg_key_of_place(const ClgFrame *frame);

/* The same for all frames of one function, or of one module where they have no name. */
ClgKey clg_key_of_function(const ClgFrame *frame);

/* For sampled code, whose addresses are many: its line, or failing that its function. */
ClgKey clg_key_of_code(const ClgFrame *frame);
