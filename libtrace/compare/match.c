/* Items are put in buckets by ever looser keys, none of which holds a line number. A bucket with
 * one item from each side is a match. Larger ones are aligned in source order, guided by how far
 * the matches nearby have shifted. */
#include "libtrace/compare/match.h"

#include "libtrace/model/keys.h"

#include <string.h>

enum { BY_PATH = 1, BY_FILE_NAME = 2, BY_FUNCTION = 4, BY_SUBJECT = 8, BY_COUNT = 16 };

static const unsigned passes[] = {
    BY_PATH | BY_FUNCTION | BY_SUBJECT,
    BY_FILE_NAME | BY_FUNCTION | BY_SUBJECT, /* the folder moved */
    BY_FUNCTION | BY_SUBJECT,                /* the file was renamed, or the function moved */
    BY_FILE_NAME | BY_FUNCTION,              /* it launches something else */
    BY_FILE_NAME | BY_SUBJECT | BY_COUNT,    /* the function was renamed */
};

enum { LARGEST_ALIGNMENT = 1 << 20 }; /* pairs */

typedef struct {
    ClgMatchItem *item;
    ClgIndex index;
    const char *path;
    uint64_t position; /* its line, or else its offset */
    uint64_t expected; /* its likely position on the other side */
} Entry;

typedef struct {
    GPtrArray *sides[2]; /* of Entry, in source order */
} Bucket;

static int compare_entries(const void *first, const void *second)
{
    const Entry *a = first;
    const Entry *b = second;
    int order = strcmp(a->path, b->path);
    return order != 0 ? order : (a->position > b->position) - (a->position < b->position);
}

static GArray *sorted_entries(const ClgMatchSide *side)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (ClgIndex i = 0; i < side->n_items; i++) {
        ClgLine line = clg_line_of(side->items[i].frame);
        Entry entry = {&side->items[i], i, line.path != NULL ? line.path : "", line.position, 0};
        entry.item->partner = CLG_NONE;
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return entries;
}

static char *key_of(const Entry *entry, unsigned pass)
{
    const ClgMatchItem *item = entry->item;
    const char *function = item->frame != NULL ? item->frame->function : NULL;
    g_autofree char *name = g_path_get_basename(entry->path);
    const char *file = (pass & BY_FILE_NAME) || function == NULL ? name : "";
    return g_strdup_printf("%s\n%s\n%s\n%s\n%u", item->what, pass & BY_PATH ? entry->path : file,
                           (pass & BY_FUNCTION) && function != NULL ? function : "",
                           (pass & BY_SUBJECT) && item->subject != NULL ? item->subject : "",
                           pass & BY_COUNT ? item->count : 0);
}

static void free_bucket(gpointer data)
{
    Bucket *bucket = data;
    g_ptr_array_unref(bucket->sides[0]);
    g_ptr_array_unref(bucket->sides[1]);
    g_free(bucket);
}

static GHashTable *bucket_unmatched(GArray *const entries[2], unsigned pass)
{
    GHashTable *buckets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_bucket);
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < entries[side]->len; i++) {
            Entry *entry = &g_array_index(entries[side], Entry, i);
            if (entry->item->partner != CLG_NONE)
                continue;
            g_autofree char *key = key_of(entry, pass);
            Bucket *bucket = g_hash_table_lookup(buckets, key);
            if (bucket == NULL) {
                bucket = g_new(Bucket, 1);
                *bucket = (Bucket){{g_ptr_array_new(), g_ptr_array_new()}};
                g_hash_table_insert(buckets, g_steal_pointer(&key), bucket);
            }
            g_ptr_array_add(bucket->sides[side], entry);
        }
    }
    return buckets;
}

static void join(const Entry *before, const Entry *after)
{
    before->item->partner = after->index;
    after->item->partner = before->index;
}

static void join_if_unique(G_GNUC_UNUSED gpointer key, gpointer value, G_GNUC_UNUSED gpointer data)
{
    const Bucket *bucket = value;
    if (bucket->sides[0]->len == 1 && bucket->sides[1]->len == 1)
        join(bucket->sides[0]->pdata[0], bucket->sides[1]->pdata[0]);
}

/* Each entry is taken to have shifted as far as the last match above it in its file. */
static void expect_positions(GArray *before, const ClgMatchSide *after)
{
    uint64_t shift = 0;
    for (guint i = 0; i < before->len; i++) {
        Entry *entry = &g_array_index(before, Entry, i);
        if (i > 0 && strcmp(entry->path, entry[-1].path) != 0)
            shift = 0;
        if (entry->item->partner != CLG_NONE)
            shift =
                clg_line_of(after->items[entry->item->partner].frame).position - entry->position;
        entry->expected = entry->position + shift;
    }
}

/* Two bare pairs are worth less than one with the same count or in the expected place. */
static uint32_t likeness(const Entry *before, const Entry *after)
{
    return 1U + (before->item->count == after->item->count ? 4U : 0) +
           (before->expected == after->position ? 3U : 0);
}

/* Joins the pairs that keep source order and are most alike, as in a longest common subsequence. */
static void align(G_GNUC_UNUSED gpointer key, gpointer value, G_GNUC_UNUSED gpointer data)
{
    const Bucket *bucket = value;
    Entry **before = (Entry **)bucket->sides[0]->pdata;
    Entry **after = (Entry **)bucket->sides[1]->pdata;
    size_t rows = bucket->sides[0]->len;
    size_t columns = bucket->sides[1]->len;
    if (rows * columns > LARGEST_ALIGNMENT) {
        for (size_t i = 0; i < MIN(rows, columns); i++)
            join(before[i], after[i]);
        return;
    }
    size_t stride = columns + 1;
    g_autofree uint32_t *best = g_new0(uint32_t, (rows + 1) * stride);
    for (size_t i = rows; i-- > 0;) {
        for (size_t j = columns; j-- > 0;) {
            uint32_t *cell = &best[i * stride + j];
            uint32_t joined = likeness(before[i], after[j]) + cell[stride + 1];
            *cell = MAX(joined, MAX(cell[1], cell[stride]));
        }
    }
    for (size_t i = 0, j = 0; i < rows && j < columns;) {
        const uint32_t *cell = &best[i * stride + j];
        if (*cell == likeness(before[i], after[j]) + cell[stride + 1])
            join(before[i++], after[j++]);
        else if (*cell == cell[1])
            j++;
        else
            i++;
    }
}

void clg_match(ClgMatchSide *before, ClgMatchSide *after)
{
    g_autoptr(GArray) earlier = sorted_entries(before);
    g_autoptr(GArray) later = sorted_entries(after);
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        g_autoptr(GHashTable) buckets = bucket_unmatched((GArray *[]){earlier, later}, passes[i]);
        g_hash_table_foreach(buckets, join_if_unique, NULL);
        expect_positions(earlier, after);
        g_hash_table_foreach(buckets, align, NULL);
    }
}
