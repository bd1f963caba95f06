#include "libtrace/model/keys.h"

#include <string.h>

static guint hash_key(gconstpointer data)
{
    const ClgKey *key = data;
    uint64_t hash = 0;
    for (size_t i = 0; i < CLG_KEY_WORDS; i++)
        hash = (hash ^ hash >> 32 ^ key->words[i]) * 0x9e3779b97f4a7c15U;
    return (guint)(hash >> 32);
}

static gboolean is_same_key(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(ClgKey)) == 0;
}

GHashTable *clg_keys_new(void)
{
    return g_hash_table_new_full(hash_key, is_same_key, g_free, NULL);
}

ClgIndex clg_keys_number(GHashTable *keys, ClgKey key)
{
    gpointer number = NULL;
    if (!g_hash_table_lookup_extended(keys, &key, NULL, &number)) {
        number = GUINT_TO_POINTER(g_hash_table_size(keys));
        g_hash_table_insert(keys, clg_duplicate(&key, sizeof key), number);
    }
    return GPOINTER_TO_UINT(number);
}

ClgKey clg_key_of_place(const ClgFrame *frame)
{
    ClgLine line = clg_line_of(frame);
    return (ClgKey){{(uintptr_t)line.path, line.position}};
}

ClgKey clg_key_of_site(const ClgModel *model, const ClgSite *site)
{
    ClgKey key = clg_key_of_place(clg_stack_own_frame(model, site->stack));
    key.words[2] = (uintptr_t)site->function;
    key.words[3] = site->kind;
    key.words[4] = site->blocking;
    return key;
}

ClgKey clg_key_of_function(const ClgFrame *frame)
{
    if (frame == NULL)
        return (ClgKey){{0}};
    const char *home = frame->module != NULL ? frame->module : frame->file;
    return (ClgKey){{(uintptr_t)home,
                     (uintptr_t)(frame->full_name != NULL ? frame->full_name : frame->function)}};
}

ClgKey clg_key_of_code(const ClgFrame *frame)
{
    return frame != NULL && frame->file != NULL ? clg_key_of_place(frame)
                                                : clg_key_of_function(frame);
}
