/* Sleeps after a status query that finds its command pending. */
#include "libtrace/trial/remedies/remedies.h"

#include <time.h>

enum { NAP_NS = 100000 };

void clg_sleep_in_poll(const ClgInvocation *call)
{
    const ClgPatch *patch = clg_patch_for(call, CLG_PATCH_SLEEP_IN_POLLS);
    if (patch == NULL)
        return;
    clg_patch_took_effect(patch);
    nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}
