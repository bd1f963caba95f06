#include "libtrace/record/recording/in-flight.h"

#include "libtrace/record/base/process.h"

#include <stdlib.h>

struct ClgFlight {
    ClgHostTransfer read;
    uint32_t doubts; /* the count when it began */
    bool to_be_recorded;
};

/* The union of the ranges of pending reads that overlap. */
typedef struct {
    ClgHostRange range;
    uint32_t n_reads;
    ClgSpoolId in_order_queue; /* that of them all, or 0 */
    ClgSpoolId last_writer;    /* the call whose bytes are sure to stay, or 0 */
} Target;

static ClgFlight to_anywhere;

CLG_PER_PROCESS static ClgRanges targets;
CLG_PER_PROCESS static _Atomic uint64_t n_to_anywhere; /* the lost ones count for ever */
CLG_PER_PROCESS static _Atomic uint32_t n_doubts;
CLG_PER_PROCESS static _Atomic int64_t n_gates;

void clg_flights_doubt(void)
{
    if (targets.count > 0)
        n_doubts++;
}

void clg_flights_count_gates(int change)
{
    n_gates += change;
}

bool clg_flights_are_gated(void)
{
    return n_gates > 0;
}

ClgFlight *clg_flight_to_anywhere(void)
{
    n_to_anywhere++;
    clg_flights_doubt();
    return &to_anywhere;
}

/* The lock is held. */
static void absorb_overlapping(Target *target)
{
    for (Target *old; (old = clg_ranges_find(&targets, target->range)) != NULL;) {
        target->range = clg_range_union(target->range, old->range);
        target->n_reads += old->n_reads;
        if (target->in_order_queue == 0 || old->in_order_queue != target->in_order_queue)
            target->in_order_queue = target->last_writer = 0;
        clg_ranges_remove(&targets, &old->range);
    }
}

ClgFlight *clg_flight_of_read(const ClgHostTransfer *read, ClgSpoolId in_order_queue,
                              bool to_be_recorded)
{
    ClgFlight *flight = clg_allocate(NULL, sizeof *flight);
    Target *target = flight != NULL ? clg_allocate(NULL, sizeof *target) : NULL;
    if (target == NULL) {
        free(flight);
        return NULL;
    }
    *flight = (ClgFlight){*read, n_doubts, to_be_recorded};
    flight->read.host.may_be_invalid = true;
    *target = (Target){clg_host_region_range(&read->host), 1, in_order_queue, read->call};
    pthread_mutex_lock(&targets.lock);
    absorb_overlapping(target);
    clg_ranges_add(&targets, &target->range);
    pthread_mutex_unlock(&targets.lock);
    return flight;
}

/* Returns whether its bytes are the ones that stay. */
static bool leave_target(const ClgHostTransfer *read)
{
    pthread_mutex_lock(&targets.lock);
    Target *target = clg_ranges_find(&targets, clg_host_region_range(&read->host));
    bool is_last = target != NULL && target->last_writer == read->call;
    if (target != NULL && --target->n_reads == 0)
        clg_ranges_remove(&targets, &target->range);
    pthread_mutex_unlock(&targets.lock);
    return is_last;
}

void clg_flight_end(ClgFlight *flight, ClgLanding landing)
{
    if (flight == NULL)
        return;
    if (landing == CLG_LOST)
        n_to_anywhere++;
    if (flight == &to_anywhere) {
        n_to_anywhere--;
        return;
    }
    if (leave_target(&flight->read) && landing == CLG_LANDED && flight->to_be_recorded &&
        flight->doubts == n_doubts && n_to_anywhere == 0)
        clg_contents_record(&flight->read);
    free(flight);
}

static bool is_targeted(const ClgHostRegion *host)
{
    if (targets.count == 0)
        return false;
    pthread_mutex_lock(&targets.lock);
    bool found = clg_ranges_find(&targets, clg_host_region_range(host)) != NULL;
    pthread_mutex_unlock(&targets.lock);
    return found;
}

void clg_flights_overwrite(const ClgHostRegion *host)
{
    if (is_targeted(host))
        clg_flights_doubt();
}

bool clg_flights_may_change(const ClgHostRegion *host)
{
    return n_to_anywhere > 0 || n_gates > 0 || is_targeted(host);
}
