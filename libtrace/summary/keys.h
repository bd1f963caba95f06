/* Numbers the distinct keys by which things are grouped. The model interns its strings, so a key
 * holds their addresses. */
#pragma once

#include "libtrace/model/model.h"

enum { CLG_KEY_WORDS = 9 };

typedef struct {
    uint64_t words[CLG_KEY_WORDS];
} ClgKey;

GHashTable *clg_keys_new(void);

/* Keys are numbered from 0, as they are first met. */
ClgIndex clg_keys_number(GHashTable *keys, ClgKey key);

/* The same for all frames of one source line, in any process. It takes the first two words.
 * `frame` may be NULL. */
ClgKey clg_key_of_place(const ClgFrame *frame);
