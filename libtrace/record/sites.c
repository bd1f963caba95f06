/* Unwinding takes microseconds, so it is done once for each stack. The cache keeps where on the
 * stack each return address lay. A later call from the same stack pointer, with the same addresses
 * in the same places, has the same stack, and checking that takes one load a frame. */
#include "libtrace/record/sites.h"

#include "libtrace/record/modules.h"
#include "libtrace/record/python.h"
#include "libtrace/record/session.h"
#include "libtrace/record/table.h"
#include "libtrace/record/text.h"

#include <stdlib.h>
#include <string.h>
#include <unwind.h>

enum { MAX_FRAMES = 32, N_BUCKETS = 512, MAX_CACHED = 4096, SLOT_SEARCH_WORDS = 512 };

typedef struct {
    uintptr_t address;
    const uintptr_t *slot; /* where it lies on the stack, or NULL */
} Return;

typedef struct CachedSite {
    struct CachedSite *next;
    void *frame;
    uint64_t script_hash;
    ClgFunction function;
    ClgSpoolId id;
    uint32_t n_returns;
    Return returns[];
} CachedSite;

struct ClgSiteCache {
    CachedSite *buckets[N_BUCKETS];
    uint32_t count;
};

typedef struct {
    uintptr_t first_frame;
    const uintptr_t *callee_frame;
    uint32_t n_returns;
    Return returns[MAX_FRAMES];
} Unwinding;

/* These read other functions' frames. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread")))

/* On x86 it is the first word tried. */
UNCHECKED static const uintptr_t *find_slot(const uintptr_t *top, const uintptr_t *bottom,
                                            uintptr_t address)
{
    for (int word = 1; word <= SLOT_SEARCH_WORDS && top - word >= bottom; word++) {
        if (top[-word] == address)
            return top - word;
    }
    return NULL;
}

static _Unwind_Reason_Code collect_return(struct _Unwind_Context *context, void *data)
{
    Unwinding *unwinding = data;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    const uintptr_t *frame = (const uintptr_t *)_Unwind_GetCFA(context);
    const uintptr_t *callee_frame = unwinding->callee_frame;
    unwinding->callee_frame = frame;
    if ((uintptr_t)frame < unwinding->first_frame && unwinding->n_returns == 0)
        return _URC_NO_REASON;
    /* A signal handler may run on a stack of its own. */
    if (address == 0 || interrupted)
        return _URC_END_OF_STACK;
    const uintptr_t *slot = callee_frame != NULL ? find_slot(frame, callee_frame, address) : NULL;
    unwinding->returns[unwinding->n_returns++] = (Return){address, slot};
    return unwinding->n_returns < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Goes outwards and stops at the first difference, so it reads only frames that exist. */
UNCHECKED static bool stack_matches(const CachedSite *site)
{
    for (uint32_t i = 0; i < site->n_returns; i++) {
        if (site->returns[i].slot == NULL || *site->returns[i].slot != site->returns[i].address)
            return false;
    }
    return true;
}

static bool same_addresses(const CachedSite *site, const Unwinding *unwinding)
{
    bool same = site->n_returns == unwinding->n_returns;
    for (uint32_t i = 0; same && i < site->n_returns; i++)
        same = site->returns[i].address == unwinding->returns[i].address &&
               site->returns[i].slot == unwinding->returns[i].slot;
    return same;
}

/* A script's frames go in front of the interpreter's own. */
static ClgSpoolId write_site(ClgWriter *writer, ClgFunction function, const Unwinding *unwinding)
{
    ClgSpoolFrame frames[MAX_FRAMES + CLG_MAX_SCRIPT_FRAMES] = {0};
    uint32_t n_frames = 0;
    ClgSpoolId interpreter = clg_module_frame((uintptr_t)clg_python_interpreter()).module;
    for (uint32_t i = 0; i < unwinding->n_returns; i++) {
        ClgSpoolFrame frame = clg_module_frame(unwinding->returns[i].address);
        if (interpreter != 0 && frame.module == interpreter) {
            n_frames += clg_python_frames(&frames[n_frames]);
            interpreter = 0;
        }
        frames[n_frames++] = frame;
    }
    ClgSpoolId name = clg_text_id(clg_functions[function].name);
    ClgSiteRecord *record = clg_writer_reserve(writer, sizeof *record + n_frames * sizeof *frames);
    if (record == NULL)
        return 0;
    record->function = name;
    record->kind = clg_functions[function].kind;
    memcpy(record->frames, frames, n_frames * sizeof *frames);
    ClgSpoolId id = clg_session_new_id();
    clg_writer_commit(record, CLG_RECORD_SITE, id);
    return id;
}

static void empty_cache(ClgSiteCache *cache)
{
    for (size_t i = 0; i < N_BUCKETS; i++) {
        while (cache->buckets[i] != NULL) {
            CachedSite *site = cache->buckets[i];
            cache->buckets[i] = site->next;
            free(site);
        }
    }
    cache->count = 0;
}

static bool same_key(const CachedSite *first, const CachedSite *second)
{
    return first->frame == second->frame && first->function == second->function &&
           first->script_hash == second->script_hash;
}

__attribute__((noinline)) static ClgSpoolId unwind(ClgWriter *writer, CachedSite **bucket,
                                                   const CachedSite *key)
{
    Unwinding unwinding = {.first_frame = (uintptr_t)key->frame};
    _Unwind_Backtrace(collect_return, &unwinding);
    /* Where return addresses are signed, their slots are not found, and every call comes here. */
    for (const CachedSite *site = *bucket; site != NULL; site = site->next) {
        if (same_key(site, key) && same_addresses(site, &unwinding))
            return site->id;
    }
    if (writer->sites->count++ >= MAX_CACHED)
        empty_cache(writer->sites);
    size_t returns_size = unwinding.n_returns * sizeof(Return);
    CachedSite *site = clg_session_allocate(NULL, sizeof *site + returns_size);
    if (site == NULL)
        return 0;
    *site = *key;
    site->id = write_site(writer, key->function, &unwinding);
    site->n_returns = unwinding.n_returns;
    memcpy(site->returns, unwinding.returns, returns_size);
    site->next = *bucket;
    *bucket = site;
    return site->id;
}

ClgSpoolId clg_site_id(ClgWriter *writer, ClgFunction function, void *frame)
{
    if (writer->sites == NULL)
        writer->sites = clg_session_allocate(NULL, sizeof *writer->sites);
    if (writer->sites == NULL)
        return 0;
    const CachedSite key = {
        .frame = frame, .function = function, .script_hash = clg_python_stack_hash()};
    uint64_t hash = clg_hash_word(key.script_hash + function, (uintptr_t)frame);
    CachedSite **bucket = &writer->sites->buckets[hash % N_BUCKETS];
    for (const CachedSite *site = *bucket; site != NULL; site = site->next) {
        if (same_key(site, &key) && stack_matches(site))
            return site->id;
    }
    return unwind(writer, bucket, &key);
}
