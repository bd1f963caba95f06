#include "libtrace/record/objects/reach.h"

#include "libtrace/record/base/attributes.h"

#include <stdatomic.h>
#include <string.h>

CLG_PER_PROCESS static atomic_bool has_blind_spot;
CLG_PER_PROCESS static atomic_bool has_host_memory;

void clg_reach_note_unwrapped(const char *function)
{
    static const char *const signs[] = {"clCreate",  "Alloc", "Import",
                                        "SetKernel", "SVM",   "Mutable"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (strstr(function, signs[i]) != NULL)
            has_blind_spot = true;
    }
}

bool clg_reach_has_blind_spot(void)
{
    return has_blind_spot;
}

void clg_reach_note_host_memory(void)
{
    if (!has_host_memory)
        has_host_memory = true;
}

ClgReach clg_reach_of_unknown_work(void)
{
    return has_blind_spot || has_host_memory ? CLG_REACH_ANY : CLG_REACH_DEVICE;
}
