/* Looks at addresses that may be invalid, with system calls that sandboxes allow. */
#pragma once

#include <stdbool.h>

/* Whether the page with this address can be read now. It costs one quick system call. */
bool clg_is_readable(const void *address);
