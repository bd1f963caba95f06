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
