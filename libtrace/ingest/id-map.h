/* Numbers a spool's ids, which may lie far apart, with few holes, so that they can index arrays. */
#pragma once

#include "libtrace/model/model.h"
#include "libtrace/spool/spool.h"

/* Ids are numbered a page at a time. */
enum { CLG_ID_PAGE_SIZE = 32, CLG_RECENT_ID_PAGES = 64 };

typedef struct {
    GHashTable *pages; /* a page plus one, to the number of its first id plus one */
    uint32_t size;     /* all numbers are below it */
    struct {
        uint32_t key;
        uint32_t value;
    } recent[CLG_RECENT_ID_PAGES];
} ClgIdMap;

/* CLG_NONE for an id that is far from all that were added. */
static inline ClgIndex clg_id_map_find(ClgIdMap *map, ClgSpoolId id)
{
    uint32_t key = id / CLG_ID_PAGE_SIZE + 1;
    __typeof__(map->recent[0]) *recent = &map->recent[(key ^ key >> 22) % CLG_RECENT_ID_PAGES];
    if (recent->key != key || recent->value == 0) {
        recent->key = key;
        recent->value = GPOINTER_TO_UINT(g_hash_table_lookup(map->pages, GUINT_TO_POINTER(key)));
    }
    return recent->value != 0 ? recent->value - 1 + id % CLG_ID_PAGE_SIZE : CLG_NONE;
}

/* Returns false if the map would grow past `limit`. */
static inline bool clg_id_map_add(ClgIdMap *map, ClgSpoolId id, uint32_t limit)
{
    if (clg_id_map_find(map, id) != CLG_NONE)
        return true;
    if (map->size + CLG_ID_PAGE_SIZE > limit)
        return false;
    g_hash_table_insert(map->pages, GUINT_TO_POINTER(id / CLG_ID_PAGE_SIZE + 1),
                        GUINT_TO_POINTER(map->size + 1));
    map->size += CLG_ID_PAGE_SIZE;
    return true;
}
