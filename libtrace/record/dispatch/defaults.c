/* What happens where the mode defines nothing. Weak definitions give way to the mode's. */
#include "libtrace/record/dispatch/mode.h"

#define DEFAULT __attribute__((weak))

DEFAULT bool clg_on_enqueue(ClgEnqueue *enqueue)
{
    (void)enqueue;
    return true;
}

DEFAULT cl_int clg_on_enqueued(ClgEnqueue *enqueue, cl_int result)
{
    (void)enqueue;
    return result;
}

DEFAULT bool clg_on_entry(ClgInvocation *call)
{
    (void)call;
    return true;
}

DEFAULT void clg_on_missed(ClgInvocation *call)
{
    (void)call;
}

DEFAULT void clg_on_unwrapped(const char *name)
{
    (void)name;
}
