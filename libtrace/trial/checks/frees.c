/* Shows the guards what the program frees, which the allocator can do without touching it. */
#include "libtrace/record/base/attributes.h"
#include "libtrace/record/base/linker.h"
#include "libtrace/trial/checks/guard.h"

#include <dlfcn.h>
#include <malloc.h>

CLG_UNCHECKED static void check(ClgAlarm access, void *block)
{
    if (clg_guards_are_raised && block != NULL)
        clg_guards_check(access, block, malloc_usable_size(block));
}

/* The linker may free its last message while it looks for this function. That block is lost. */
CLG_EXPORT CLG_UNCHECKED void free(void *block)
{
    static __typeof__(free) *_Atomic next;
    static CLG_THREAD_LOCAL volatile bool is_looking;
    if (next == NULL && !is_looking) {
        is_looking = true;
        next = clg_real_dlsym(RTLD_NEXT, "free");
    }
    check(CLG_ALARM_RELEASE, block);
    if (next != NULL)
        next(block);
}

/* This counts as a write, since stale bytes would live on in the new block. */
CLG_EXPORT CLG_UNCHECKED void *realloc(void *block, size_t size)
{
    static __typeof__(realloc) *_Atomic next;
    if (next == NULL)
        next = clg_real_dlsym(RTLD_NEXT, "realloc");
    check(CLG_ALARM_WRITE, block);
    return next(block, size);
}
