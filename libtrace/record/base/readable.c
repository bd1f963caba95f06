#include "libtrace/record/base/readable.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel reads the new signal mask before it looks at the operation. With an invalid operation
 * nothing changes, and the error tells whether it could read. */
bool clg_is_readable(const void *address)
{
    enum { NO_OPERATION = -1, MASK_SIZE = (_NSIG - 1) / 8 };
    uintptr_t mask = (uintptr_t)address & ~(uintptr_t)(MASK_SIZE - 1);
    return mask != 0 && syscall(SYS_rt_sigprocmask, NO_OPERATION, mask, NULL, MASK_SIZE) != 0 &&
           errno == EINVAL;
}
