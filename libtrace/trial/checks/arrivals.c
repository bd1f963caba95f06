#include "libtrace/trial/checks/arrivals.h"

#include "libtrace/trial/checks/alarm.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* With more pieces on their way, the oldest is waited for, so that looking at them stays cheap. */
enum { MOST_EXPECTED = 1024 };

typedef struct {
    cl_event event;
    ClgHostRegion host;
    uint64_t site;
    uint32_t number;
} Expected;

/* A driver may run the program's callbacks inside our queries. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
CLG_PER_PROCESS static Expected expected[MOST_EXPECTED];
CLG_PER_PROCESS static uint32_t n_expected;
CLG_PER_PROCESS static ClgTable written_maps;     /* by address */
CLG_PER_PROCESS static ClgTable written_in_place; /* by the object's id */

uint64_t clg_hash_region(const ClgHostRegion *region)
{
    ClgHostRange range = clg_host_region_range(region);
    uintptr_t page = range.begin & ~(uintptr_t)(getpagesize() - 1);
    if (msync((void *)page, range.end - page, MS_ASYNC) != 0)
        return 1;
    uint64_t hash = 0;
    for (size_t slice = 0; slice < region->n_slices; slice++) {
        for (size_t row = 0; row < region->n_rows; row++)
            hash = XXH3_64bits_withSeed(region->first + slice * region->slice_pitch +
                                            row * region->row_pitch,
                                        region->row_bytes, hash);
    }
    return hash;
}

static void list(uint64_t site, uint64_t hash, uint32_t number, bool is_hint)
{
    uint32_t index = clg_plan->found.n_arrivals++;
    if (index < CLG_MOST_ARRIVALS)
        clg_plan->arrivals[index] = (ClgArrival){site, hash, number, is_hint};
}

void clg_arrivals_note_hint(const ClgInvocation *call, bool fits)
{
    list(clg_tried(call)->key, fits, clg_tried(call)->number, true);
}

static bool take_token(uint64_t site, uint64_t token)
{
    ClgArrival *found = bsearch(&(ClgArrival){.site = site, .token = token}, clg_plan->arrivals,
                                clg_plan->n_expected, sizeof *found, clg_compare_arrivals);
    return found != NULL && (token == CLG_ANY_DATA || (int32_t)found->number-- > 0);
}

static void arrive(const Expected *piece)
{
    uint64_t hash = clg_hash_region(&piece->host);
    if (clg_plan->purpose != CLG_PURPOSE_COMPARE)
        list(piece->site, hash, piece->number, false);
    else if (clg_plan->compares_data &&
             !take_token(piece->site, clg_ordered_token(hash, piece->number)) &&
             !take_token(piece->site, hash) && !take_token(piece->site, CLG_ANY_DATA))
        clg_alarm_at_site(CLG_ALARM_OTHER_DATA, piece->site);
}

void clg_arrivals_collect(ClgInvocation *call)
{
    if (!clg_arrivals_are_taken())
        return;
    pthread_mutex_lock(&lock);
    static bool is_collecting; /* so this call comes from a callback inside the loop below */
    bool is_nested = is_collecting;
    is_collecting = true;
    uint32_t n_left = 0;
    for (uint32_t i = 0; i < n_expected && !is_nested; i++) {
        cl_int status = CL_QUEUED;
        CLG_DRIVER(call, clGetEventInfo, expected[i].event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                   sizeof status, &status, NULL);
        if (status == CL_COMPLETE)
            arrive(&expected[i]);
        if (status <= CL_COMPLETE)
            CLG_DRIVER(call, clReleaseEvent, expected[i].event);
        else
            expected[n_left++] = expected[i];
    }
    n_expected = is_nested ? n_expected : n_left;
    is_collecting = is_nested;
    pthread_mutex_unlock(&lock);
}

/* Waits for the pieces in a range, which is about to be used again, and for room for one more. */
static void collect_range(ClgInvocation *call, ClgHostRange range)
{
    for (;;) {
        pthread_mutex_lock(&lock);
        cl_event event = n_expected >= MOST_EXPECTED / 2 ? expected[n_expected / 2].event : NULL;
        for (uint32_t i = 0; i < n_expected; i++) {
            ClgHostRange other = clg_host_region_range(&expected[i].host);
            if (other.begin < range.end && range.begin < other.end)
                event = expected[i].event;
        }
        if (event != NULL)
            CLG_DRIVER(call, clRetainEvent, event);
        pthread_mutex_unlock(&lock);
        if (event == NULL)
            return;
        CLG_DRIVER(call, clWaitForEvents, 1, &event);
        CLG_DRIVER(call, clReleaseEvent, event);
        clg_arrivals_collect(call);
    }
}

static void expect(ClgInvocation *call, cl_event event, ClgHostRegion host)
{
    CLG_DRIVER(call, clRetainEvent, event);
    pthread_mutex_lock(&lock);
    if (n_expected < MOST_EXPECTED)
        expected[n_expected++] =
            (Expected){event, host, clg_tried(call)->key, clg_tried(call)->number};
    else
        clg_plan->found.has_unseen_writes = true;
    pthread_mutex_unlock(&lock);
}

static bool brings_data(const ClgEnqueue *enqueue)
{
    return enqueue->detail.kind == CLG_COMMAND_READ && enqueue->has_transfer;
}

/* The host can read some memory with no command, and then nothing is compared. So objects are
 * counted that a device has written in place since a command last read them. */
static void count_uncompared(const ClgEnqueue *enqueue)
{
    ClgCommandKind kind = enqueue->detail.kind;
    bool is_fetch = kind == CLG_COMMAND_READ || kind == CLG_COMMAND_MAP;
    if (enqueue->detail.reach == CLG_REACH_ANY || enqueue->n_in_place > CLG_MOST_IN_PLACE)
        clg_plan->found.has_unseen_writes = true;
    for (uint32_t i = 0; i < enqueue->n_in_place && i < CLG_MOST_IN_PLACE; i++) {
        const ClgUseInPlace *use = &enqueue->in_place[i];
        if (!is_fetch && (!use->writes || kind == CLG_COMMAND_UNMAP))
            continue;
        ClgSlot slot = clg_table_add(&written_in_place, clg_number_key(use->memory));
        bool *is_written = slot.value;
        if (is_written != NULL && *is_written == is_fetch) {
            clg_plan->found.n_uncompared += is_fetch ? -1 : 1;
            *is_written = !is_fetch;
        }
        clg_slot_unlock(slot);
    }
}

void clg_arrivals_before_enqueue(ClgEnqueue *enqueue)
{
    count_uncompared(enqueue);
    if (brings_data(enqueue))
        collect_range(enqueue->call, clg_host_region_range(&enqueue->host));
    for (uint32_t i = 0; i < enqueue->n_in_place && i < CLG_MOST_IN_PLACE; i++) {
        if (enqueue->in_place[i].writes)
            collect_range(enqueue->call, enqueue->in_place[i].range);
    }
    if (brings_data(enqueue) || enqueue->detail.kind == CLG_COMMAND_MAP)
        clg_enqueue_ask_for_event(enqueue);
}

void clg_arrivals_after_enqueue(const ClgEnqueue *enqueue)
{
    if (brings_data(enqueue))
        expect(enqueue->call, *enqueue->event, enqueue->host);
    if (enqueue->blocking)
        clg_arrivals_collect(enqueue->call);
}

void clg_arrivals_expect_map(ClgInvocation *call, cl_event event, ClgHostRegion mapped,
                             cl_map_flags flags)
{
    if (flags & CL_MAP_READ)
        expect(call, event, mapped);
    else
        clg_table_set(&written_maps, mapped.first, &mapped, sizeof mapped);
    clg_arrivals_collect(call);
}

void clg_arrivals_before_unmap(ClgInvocation *call, const void *mapped)
{
    collect_range(call, clg_range_at(mapped, 1));
    ClgSlot slot = clg_table_find(&written_maps, mapped);
    if (slot.value == NULL)
        return;
    Expected piece = {NULL, *(ClgHostRegion *)slot.value, clg_tried(call)->key,
                      clg_tried(call)->number};
    clg_slot_remove(slot);
    arrive(&piece);
}
