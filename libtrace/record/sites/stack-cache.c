/* Any number of stacks can have one stack pointer. The first is found by that alone. Each other one
 * is filed under the stack that it was first mistaken for, and the return address at which the two
 * part. So a search takes at most one step for each frame. */
#include "libtrace/record/sites/stack-cache.h"

#include "libtrace/record/base/linker.h"
#include "libtrace/record/base/process.h"
#include "libtrace/record/base/table.h"

#include <stdlib.h>

/* That is room for 30,000 to 100,000 stacks. A cache that outgrows it starts afresh. */
enum { FIRST_BUCKETS = 64, MOST_BYTES = 16 << 20 };

typedef struct {
    const uintptr_t *at;
    uintptr_t word; /* a return address, with its signature if it has one */
} Slot;

typedef struct Entry {
    struct Entry *next;
    uint64_t key;
    const void *frame;
    ClgFunction function;
    uint16_t n_returns;
    uint64_t epoch; /* the linker's, if the entry lasts only as long as that; else 0 */
    ClgKnownStack known;
    Slot returns[];
} Entry;

struct ClgStackCache {
    size_t bytes;
    uint32_t count;
    uint32_t n_buckets;
    Entry *buckets[];
};

/* Goes outwards and stops at the first difference, so it reads only frames that exist. Returns
 * false at a difference, and moves the key on to the stack that has it. */
CLG_UNCHECKED static bool returns_match(const Entry *entry, uint64_t *key)
{
    for (uint32_t i = 0; i < entry->n_returns; i++) {
        uintptr_t word = *entry->returns[i].at;
        if (word != entry->returns[i].word) {
            *key = clg_hash_word(*key + i, word);
            return false;
        }
    }
    return true;
}

const ClgKnownStack *clg_stack_cache_find(const ClgStackCache *cache, ClgStackQuery *query)
{
    query->key = clg_hash_word(clg_hash_word(0, query->function), (uintptr_t)query->frame);
    for (int step = 0; cache != NULL && step <= CLG_MAX_RETURNS; step++) {
        const Entry *entry = cache->buckets[query->key & (cache->n_buckets - 1)];
        while (entry != NULL && entry->key != query->key)
            entry = entry->next;
        if (entry == NULL || entry->frame != query->frame || entry->function != query->function)
            return NULL;
        if (returns_match(entry, &query->key))
            return entry->epoch == 0 || entry->epoch == clg_linker_epoch() ? &entry->known : NULL;
    }
    return NULL;
}

/* Takes the place of an entry with the same key, whose epoch is over. */
static void insert(ClgStackCache *cache, Entry *entry)
{
    Entry **link = &cache->buckets[entry->key & (cache->n_buckets - 1)];
    while (*link != NULL && (*link)->key != entry->key)
        link = &(*link)->next;
    entry->next = *link != NULL ? (*link)->next : NULL;
    cache->count += *link == NULL;
    free(*link);
    *link = entry;
}

/* Returns a cache with room for one more entry, or NULL if memory has run out. */
static ClgStackCache *make_room(ClgStackCache *old)
{
    bool keeps = old != NULL && old->bytes < MOST_BYTES;
    if (keeps && old->count < old->n_buckets)
        return old;
    uint32_t n_buckets = keeps ? old->n_buckets * 2 : FIRST_BUCKETS;
    ClgStackCache *cache = clg_allocate(NULL, sizeof *cache + n_buckets * sizeof(Entry *));
    if (cache != NULL) {
        cache->bytes = keeps ? old->bytes : 0;
        cache->n_buckets = n_buckets;
    }
    for (uint32_t i = 0; old != NULL && i < old->n_buckets; i++) {
        for (Entry *entry = old->buckets[i], *next; entry != NULL; entry = next) {
            next = entry->next;
            if (keeps && cache != NULL)
                insert(cache, entry);
            else
                free(entry);
        }
    }
    free(old);
    return cache;
}

CLG_UNCHECKED void clg_stack_cache_add(ClgStackCache **cache, const ClgStackQuery *query,
                                       const ClgUnwound *unwound, bool may_change,
                                       ClgKnownStack known)
{
    for (uint32_t i = 0; i < unwound->count; i++) {
        if (unwound->returns[i].slot == NULL)
            return;
    }
    *cache = make_room(*cache);
    size_t size = sizeof(Entry) + unwound->count * sizeof(Slot);
    Entry *entry = *cache != NULL ? clg_allocate(NULL, size) : NULL;
    if (entry == NULL)
        return;
    *entry = (Entry){.key = query->key,
                     .frame = query->frame,
                     .function = query->function,
                     .n_returns = (uint16_t)unwound->count,
                     .epoch = may_change ? clg_linker_epoch() : 0,
                     .known = known};
    for (uint32_t i = 0; i < unwound->count; i++)
        entry->returns[i] = (Slot){unwound->returns[i].slot, *unwound->returns[i].slot};
    (*cache)->bytes += size;
    insert(*cache, entry);
}
