#include "libtrace/model/keys.h"

GHashTable *clg_keys_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

ClgIndex clg_keys_number(GHashTable *keys, ClgKey key)
{
    g_autoptr(GBytes) bytes = g_bytes_new(&key, sizeof key);
    gpointer number = NULL;
    if (!g_hash_table_lookup_extended(keys, bytes, NULL, &number)) {
        number = GUINT_TO_POINTER(g_hash_table_size(keys));
        g_hash_table_insert(keys, g_steal_pointer(&bytes), number);
    }
    return GPOINTER_TO_UINT(number);
}

ClgKey clg_key_of_place(const ClgFrame *frame)
{
    if (frame == NULL)
        return (ClgKey){{0}};
    if (frame->file != NULL)
        return (ClgKey){{(uintptr_t)frame->file, frame->line}};
    return (ClgKey){{(uintptr_t)frame->module, frame->offset}};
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
