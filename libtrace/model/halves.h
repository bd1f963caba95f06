/* Shares a long pass between two cores. That also shares the kernel's work for the pages that the
 * pass touches first, which in a virtual machine can be most of its time. */
#pragma once

#include <stdint.h>

typedef void ClgRangeWork(uint32_t first, uint32_t past, void *data);

/* Does the work for 0 to `count / 2` and for the rest, both at once if they are long. */
void clg_work_in_halves(uint32_t count, ClgRangeWork *work, void *data);
