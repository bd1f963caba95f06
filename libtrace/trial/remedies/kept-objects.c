#include "libtrace/trial/remedies/kept-objects.h"

/* So many are kept in all. A program that makes ever new ones would otherwise run out of memory. */
enum { MOST_KEPT = 256 };

typedef struct {
    void *handle;
    uint64_t identity;
    uint64_t options;
    uint32_t references;
} Kept;

CLG_PER_PROCESS static pthread_mutex_t lock;
CLG_PER_PROCESS static Kept kept[MOST_KEPT];
CLG_PER_PROCESS static _Atomic uint32_t n_kept;

void *clg_kept_take(uint64_t identity, bool may_share)
{
    pthread_mutex_lock(&lock);
    Kept *found = kept;
    while (found < kept + n_kept &&
           (found->identity != identity || (found->references > 0 && !may_share)))
        found++;
    void *handle = found < kept + n_kept ? found->handle : NULL;
    if (handle != NULL)
        found->references++;
    pthread_mutex_unlock(&lock);
    return handle;
}

void *clg_kept_add(uint64_t identity, void *handle)
{
    pthread_mutex_lock(&lock);
    if (handle != NULL && n_kept < MOST_KEPT) {
        kept[n_kept] = (Kept){handle, identity, 0, 1};
        n_kept++;
    }
    pthread_mutex_unlock(&lock);
    return handle;
}

/* Entries never move, so this needs no lock. */
static Kept *find(const void *handle)
{
    for (Kept *found = kept; found < kept + n_kept; found++) {
        if (found->handle == handle)
            return found;
    }
    return NULL;
}

static bool count(const void *handle, int change)
{
    Kept *found = find(handle);
    if (found == NULL)
        return false;
    pthread_mutex_lock(&lock);
    found->references += (uint32_t)change;
    pthread_mutex_unlock(&lock);
    return true;
}

bool clg_kept_retain(const void *handle)
{
    return count(handle, 1);
}

bool clg_kept_release(const void *handle)
{
    return count(handle, -1);
}

bool clg_kept_is_built(const void *handle, uint64_t options)
{
    Kept *found = find(handle);
    return found != NULL &&
           __atomic_exchange_n(&found->options, options, __ATOMIC_RELAXED) == options;
}
