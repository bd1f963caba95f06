#include "libtrace/kernel/lines/requests.h"

#include <stdlib.h>

enum { CACHE_LINE_BYTES = 128, MOST_BUFFERS = 1024, LONGEST_ACCESS = 128 };

typedef struct {
    const ClgInstruction *instruction;
    uint32_t execution;
    uint32_t item;
    ClgTouch touch;
} Access;

struct ClgRequests {
    GArray *accesses; /* of the running team */
    /* These four are of the running group. Two map a sector to a bit for each of its bytes. */
    GHashTable *loaded;
    GHashTable *stored;
    GHashTable *last_storers; /* by address: the work-item, from 1 */
    GHashTable *atomics;
    struct {
        int64_t size;
        int64_t new_bytes[2]; /* loaded and stored, summed over the groups */
    } buffers[MOST_BUFFERS];
};

ClgRequests *clg_requests_new(void)
{
    ClgRequests *requests = g_new0(ClgRequests, 1);
    requests->accesses = g_array_new(FALSE, FALSE, sizeof(Access));
    requests->loaded = g_hash_table_new(NULL, NULL);
    requests->stored = g_hash_table_new(NULL, NULL);
    requests->last_storers = g_hash_table_new(NULL, NULL);
    requests->atomics = g_hash_table_new(NULL, NULL);
    return requests;
}

/* Addresses differ in their highest bits, which the table's hash would drop. */
static void *key_of(uint64_t number)
{
    return (void *)(uintptr_t)(number ^ (number >> 40) * 0x9e3779b1 % (1U << 31));
}

void clg_requests_add(ClgRequests *requests, const ClgInstruction *instruction, uint32_t item,
                      const ClgTouch *touch)
{
    Access access = {instruction, instruction->in_item, item, *touch};
    access.touch.size = CLAMP(touch->size, 1, LONGEST_ACCESS);
    if (touch->space == CLG_SPACE_GLOBAL && instruction->facts.reads_constants)
        access.touch.space = CLG_SPACE_CONSTANT;
    g_array_append_val(requests->accesses, access);
}

static int compare_requests(const Access *a, const Access *b)
{
    const uint32_t x[] = {a->instruction->number, a->execution, a->touch.kind, a->touch.space};
    const uint32_t y[] = {b->instruction->number, b->execution, b->touch.kind, b->touch.space};
    for (size_t i = 0; i < G_N_ELEMENTS(x); i++) {
        if (x[i] != y[i])
            return x[i] < y[i] ? -1 : 1;
    }
    return 0;
}

static int compare_addresses(const void *a, const void *b)
{
    uint64_t x = ((const Access *)a)->touch.address;
    uint64_t y = ((const Access *)b)->touch.address;
    return (x > y) - (x < y);
}

static bool is_far(int64_t distance, const Access *access)
{
    return distance >= CLG_SECTOR_BYTES && distance >= 4 * (int64_t)access->touch.size;
}

/* The distance between most neighbours, if they are far apart; else 0. */
static int64_t find_stride(const Access *accesses, uint32_t count)
{
    if (count < 4)
        return 0;
    int64_t stride = (int64_t)(accesses[1].touch.address - accesses[0].touch.address);
    uint32_t n_even = 0;
    for (uint32_t i = 1; i < count; i++)
        n_even += (int64_t)(accesses[i].touch.address - accesses[i - 1].touch.address) == stride;
    return 2 * n_even >= count && is_far(ABS(stride), accesses) ? ABS(stride) : 0;
}

/* The mean distance between neighbours, if their addresses rise and most are far apart; else 0. So
 * lie the rows of a sparse matrix. Fewer than eight scattered addresses may rise by chance. */
static int64_t find_uneven_stride(const Access *accesses, uint32_t count)
{
    uint32_t n_far = 0;
    for (uint32_t i = 1; i < count; i++) {
        int64_t distance = (int64_t)(accesses[i].touch.address - accesses[i - 1].touch.address);
        if (distance <= 0 || accesses[i].touch.buffer != accesses->touch.buffer)
            return 0;
        n_far += is_far(distance, accesses);
    }
    return count >= 8 && 2 * n_far >= count
               ? (int64_t)(accesses[count - 1].touch.address - accesses->touch.address) /
                     (count - 1)
               : 0;
}

typedef struct {
    int64_t bytes; /* these three count what several work-items share once */
    int64_t sectors;
    int64_t lines;
    int64_t new_bytes;
    int64_t new_sectors;
} Footprint;

/* Reorders the accesses. `seen` maps the sectors that the group has touched in this way. */
static Footprint measure(Access *accesses, uint32_t count, GHashTable *seen)
{
    qsort(accesses, count, sizeof *accesses, compare_addresses);
    Footprint footprint = {0};
    uint64_t done = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t end = accesses[i].touch.address + accesses[i].touch.size;
        for (uint64_t at = MAX(done, accesses[i].touch.address); at < end; at = done) {
            uint64_t sector = at / CLG_SECTOR_BYTES;
            footprint.sectors += done == 0 || sector != (done - 1) / CLG_SECTOR_BYTES;
            footprint.lines += done == 0 || at / CACHE_LINE_BYTES != (done - 1) / CACHE_LINE_BYTES;
            done = MIN(end, (sector + 1) * CLG_SECTOR_BYTES);
            footprint.bytes += (int64_t)(done - at);
            uint32_t bits = (uint32_t)(((UINT64_C(1) << (done - at)) - 1) << at % CLG_SECTOR_BYTES);
            uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(seen, key_of(sector)));
            footprint.new_sectors += known == 0;
            footprint.new_bytes += __builtin_popcount(bits & ~known);
            g_hash_table_insert(seen, key_of(sector), GUINT_TO_POINTER(known | bits));
        }
    }
    return footprint;
}

static int64_t divide_up(int64_t bytes, int64_t unit)
{
    return (bytes + unit - 1) / unit;
}

static void tally_global(ClgRequests *requests, Access *accesses, uint32_t count)
{
    ClgLineTally *line = accesses->instruction->line;
    ClgTouch touch = accesses->touch;
    bool stores = touch.kind == CLG_TOUCH_STORE;
    int64_t stride = find_stride(accesses, count);
    int64_t uneven_stride = stride == 0 ? find_uneven_stride(accesses, count) : 0;
    for (uint32_t i = 0; stores && i < count; i++) {
        void *address = key_of(accesses[i].touch.address);
        void *item = GUINT_TO_POINTER(accesses[i].item + 1);
        line->repeated_stores += g_hash_table_lookup(requests->last_storers, address) == item;
        g_hash_table_insert(requests->last_storers, address, item);
    }
    Footprint footprint = measure(accesses, count, stores ? requests->stored : requests->loaded);
    line->counts[stores ? CLG_COUNT_STORES : CLG_COUNT_LOADS] += count;
    /* No request can move less than one sector. */
    line->counts[CLG_COUNT_USED_BYTES] += MAX(footprint.bytes, CLG_SECTOR_BYTES);
    line->counts[CLG_COUNT_MOVED_BYTES] += footprint.sectors * CLG_SECTOR_BYTES;
    line->priced[CLG_ITEM_NEW_SECTOR] += footprint.new_sectors;
    /* Work-items that walk along their rows mostly stay in a sector. A look-up by sorted indexes
     * does not, and has no such cure. */
    bool walks = 2 * footprint.new_sectors < footprint.sectors;
    if (uneven_stride != 0 && walks) {
        stride = uneven_stride;
        line->uneven_requests++;
    }
    line->strided_requests += stride != 0;
    line->walking_requests += stride != 0 && walks;
    if (stride != 0 && count >= line->stride_items) {
        line->stride = stride;
        line->stride_items = count;
    }
    if (touch.buffer < MOST_BUFFERS) {
        requests->buffers[touch.buffer].size = (int64_t)touch.buffer_size;
        requests->buffers[touch.buffer].new_bytes[stores] += footprint.new_bytes;
    }
    if (stores) {
        line->priced[CLG_ITEM_STORED_SECTOR] += footprint.sectors;
        if (stride != 0)
            line->strided_sectors +=
                footprint.sectors - divide_up(footprint.bytes, CLG_SECTOR_BYTES);
        return;
    }
    line->priced[CLG_ITEM_CACHE_LINE] += footprint.lines;
    line->loaded_bytes += count * (int64_t)touch.size;
    line->new_loaded_bytes += footprint.new_bytes;
    if (stride != 0)
        line->strided_lines += footprint.lines - divide_up(footprint.bytes, CACHE_LINE_BYTES);
    else if (footprint.new_sectors == 0)
        line->refetched_lines += footprint.lines - 1;
}

static void tally_request(ClgRequests *requests, Access *accesses, uint32_t count)
{
    const ClgInstruction *instruction = accesses->instruction;
    ClgLineTally *line = instruction->line;
    ClgTouch touch = accesses->touch;
    if (touch.space == CLG_SPACE_GLOBAL && touch.kind == CLG_TOUCH_ATOMIC) {
        line->counts[CLG_COUNT_ATOMICS] += count;
        line->priced[CLG_ITEM_ATOMIC] += count;
        for (uint32_t i = 0; i < count; i++)
            line->priced[CLG_ITEM_REPEATED_ATOMIC] +=
                !g_hash_table_add(requests->atomics, key_of(accesses[i].touch.address));
    } else if (touch.space == CLG_SPACE_GLOBAL) {
        tally_global(requests, accesses, count);
    } else if (touch.space == CLG_SPACE_PRIVATE && instruction->facts.index != CLG_INDEX_FIXED) {
        line->counts[CLG_COUNT_PRIVATE_ACCESSES] += count;
        line->priced[instruction->facts.index == CLG_INDEX_OF_DATA ? CLG_ITEM_PRIVATE_ACCESS
                                                                   : CLG_ITEM_LOOP_ACCESS]++;
        line->private_bytes = (int64_t)touch.buffer_size;
    } else {
        line->counts[CLG_COUNT_LOCAL_ACCESSES] += touch.space == CLG_SPACE_LOCAL ? count : 0;
        line->priced[CLG_ITEM_NEAR_ACCESS]++;
    }
}

/* The sort is stable, so each request has its work-items in order. */
void clg_requests_end_team(ClgRequests *requests)
{
    g_array_sort(requests->accesses, (GCompareFunc)compare_requests);
    Access *accesses = (Access *)(void *)requests->accesses->data;
    for (guint first = 0, past = 0; first < requests->accesses->len; first = past) {
        while (past < requests->accesses->len &&
               compare_requests(&accesses[first], &accesses[past]) == 0)
            past++;
        tally_request(requests, accesses + first, past - first);
    }
    g_array_set_size(requests->accesses, 0);
}

void clg_requests_end_group(ClgRequests *requests)
{
    g_hash_table_remove_all(requests->loaded);
    g_hash_table_remove_all(requests->stored);
    g_hash_table_remove_all(requests->last_storers);
    g_hash_table_remove_all(requests->atomics);
}

int64_t clg_requests_least_bytes(const ClgRequests *requests, double factor)
{
    double bytes = 0;
    for (int i = 0; i < MOST_BUFFERS; i++) {
        for (int way = 0; way < 2; way++)
            bytes += MIN((double)requests->buffers[i].size,
                         factor * (double)requests->buffers[i].new_bytes[way]);
    }
    return (int64_t)bytes;
}
