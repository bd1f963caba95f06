/* There can be a key for each command, so keys are not allocated one by one. Each is its size
 * followed by its bytes. */
#include "libtrace/ingest/sharing.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCK_SIZE = 4096 };

struct ClgSharing {
    GHashTable *indexes;
    GStringChunk *keys;
    GString *wanted;
};

static size_t size_of_key(const void *key)
{
    uint32_t size;
    memcpy(&size, key, sizeof size);
    return sizeof size + size;
}

static guint hash_key(const void *key)
{
    return (guint)XXH64(key, size_of_key(key), 0);
}

static gboolean are_equal(const void *a, const void *b)
{
    return size_of_key(a) == size_of_key(b) && memcmp(a, b, size_of_key(a)) == 0;
}

ClgSharing *clg_sharing_new(void)
{
    ClgSharing sharing = {g_hash_table_new(hash_key, are_equal), g_string_chunk_new(BLOCK_SIZE),
                          g_string_new(NULL)};
    return clg_duplicate(&sharing, sizeof sharing);
}

void clg_sharing_free(ClgSharing *sharing)
{
    g_hash_table_unref(sharing->indexes);
    g_string_chunk_free(sharing->keys);
    g_string_free(sharing->wanted, TRUE);
    g_free(sharing);
}

ClgIndex clg_share(ClgSharing *sharing, const void *bytes, size_t size, ClgIndex next)
{
    GString *key = g_string_set_size(sharing->wanted, sizeof(uint32_t) + size);
    memcpy(key->str, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    memcpy(key->str + sizeof(uint32_t), bytes, size);
    gpointer found;
    if (g_hash_table_lookup_extended(sharing->indexes, key->str, NULL, &found))
        return GPOINTER_TO_UINT(found);
    g_hash_table_insert(sharing->indexes,
                        g_string_chunk_insert_len(sharing->keys, key->str, (gssize)key->len),
                        GUINT_TO_POINTER(next));
    return next;
}
