#include "libtrace/trial/calls/call.h"

#include "libtrace/record/base/per-thread.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_SITES = 1 << 16 };

ClgPlan *clg_plan;
static bool needs_site[CLG_N_FUNCTIONS];

/* Sites are numbered from 1 as they are met. Several stacks may have one key. */
CLG_PER_PROCESS static ClgTable numbers_by_key;
CLG_PER_PROCESS static _Atomic uint32_t n_sites;
static const ClgPlannedSite *planned_sites[MOST_SITES];

typedef struct {
    uint32_t *by_site;
    uint32_t capacity;
} CallCounts;

CLG_PER_PROCESS static ClgBlockPool idle_counts;
static CLG_THREAD_LOCAL CallCounts *thread_counts;

/* The mapping keeps the file open, and so the lock held. */
static void open_plan(void)
{
    clg_process_set_up();
    const char *path = getenv(CLG_PLAN_VARIABLE);
    int file = path != NULL ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    flock(file, LOCK_SH);
    ClgPlan *plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (plan == MAP_FAILED)
        return;
    for (ClgFunction function = 0; function < CLG_N_FUNCTIONS; function++)
        needs_site[function] =
            plan->purpose != CLG_PURPOSE_TIME && clg_functions[function].kind == CLG_CALL_ENQUEUE;
    for (uint32_t i = 0; i < plan->n_sites; i++) {
        ClgFunction function = clg_function_named(plan->sites[i].function);
        if (function < CLG_N_FUNCTIONS)
            needs_site[function] = true;
    }
    clg_plan = plan;
}

bool clg_on_entry(ClgInvocation *call)
{
    (void)call;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_plan);
    return clg_plan != NULL;
}

static int compare_keys(const void *key, const void *site)
{
    uint64_t other = ((const ClgPlannedSite *)site)->key;
    return (*(const uint64_t *)key > other) - (*(const uint64_t *)key < other);
}

static uint32_t number_site(const ClgNewSite *site)
{
    ClgSlot slot = clg_table_add(&numbers_by_key, clg_hash_key(site->key));
    uint32_t *number = slot.value;
    if (number != NULL && *number == 0 && n_sites < MOST_SITES - CLG_TABLE_SHARDS) {
        *number = ++n_sites;
        planned_sites[*number] = bsearch(&site->key, clg_plan->sites, clg_plan->n_sites,
                                         sizeof *clg_plan->sites, compare_keys);
    }
    uint32_t found = number != NULL ? *number : 0;
    clg_slot_unlock(slot);
    return found;
}

static uint32_t count_call(uint32_t site)
{
    if (thread_counts == NULL) {
        if (clg_thread_block_take(&idle_counts, &thread_counts, sizeof *thread_counts) == NULL)
            return UINT32_MAX;
        thread_counts->capacity = 0; /* An earlier thread may have had the block. */
    }
    CallCounts *counts = thread_counts;
    if (site >= counts->capacity) {
        uint32_t capacity = 2 * site;
        uint32_t *grown = clg_allocate(counts->by_site, capacity * sizeof *grown);
        if (grown == NULL)
            return UINT32_MAX;
        memset(grown + counts->capacity, 0, (capacity - counts->capacity) * sizeof *grown);
        *counts = (CallCounts){grown, capacity};
    }
    return counts->by_site[site]++;
}

void clg_tried_call_begin(ClgTriedCall *tried, ClgInvocation *call)
{
    *tried = (ClgTriedCall){0};
    clg_tried_state(call)->tried = tried;
    ClgKnownSite known =
        needs_site[call->function] ? clg_site_find(call, number_site) : (ClgKnownSite){0};
    if (known.number == 0)
        return;
    tried->key = known.key;
    tried->number = count_call(known.number);
    tried->site = planned_sites[known.number];
    uint32_t begins = tried->site != NULL && tried->number == 0 ? tried->site->begins : 0;
    for (; begins != 0; begins &= begins - 1)
        atomic_compare_exchange_strong(&clg_plan->found.begin_ns[__builtin_ctz(begins)],
                                       &(int64_t){0}, clg_now_ns());
}

void clg_tried_call_end(ClgTriedCall *tried)
{
    if (tried->waits != NULL)
        free(tried->waits);
    if (tried->site == NULL || tried->site->ends == 0)
        return;
    int64_t now_ns = clg_now_ns();
    for (uint32_t ends = tried->site->ends; ends != 0; ends &= ends - 1)
        atomic_store_explicit(&clg_plan->found.end_ns[__builtin_ctz(ends)], now_ns,
                              memory_order_relaxed);
}

static const ClgPatch *next_patch(const ClgPlannedSite *site, const ClgPatch *after,
                                  ClgPatchKind kind)
{
    if (site == NULL)
        return NULL;
    const ClgPatch *first = &clg_plan->patches[site->first_patch];
    for (const ClgPatch *patch = after != NULL ? after + 1 : first; patch < first + site->n_patches;
         patch++) {
        if (patch->kind == kind && clg_plan->trials & 1U << patch->trial)
            return patch;
    }
    return NULL;
}

const ClgPatch *clg_planned_patch(const ClgInvocation *call, ClgPatchKind kind, uint8_t *choice)
{
    const ClgTriedCall *tried = clg_tried(call);
    for (const ClgPatch *patch = NULL; (patch = next_patch(tried->site, patch, kind)) != NULL;) {
        uint8_t chosen = patch->n_choices == 0;
        if (tried->number < patch->n_choices)
            chosen = clg_plan->choices[patch->first_choice + tried->number];
        if (choice != NULL)
            *choice = chosen;
        if (chosen != 0)
            return patch;
    }
    return NULL;
}

bool clg_site_has_patch(const ClgInvocation *call, ClgPatchKind kind)
{
    return next_patch(clg_tried(call)->site, NULL, kind) != NULL;
}
