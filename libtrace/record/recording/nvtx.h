/* NVTX's ranges and marks. A program's first NVTX call loads the library that an environment
 * variable names, which then fills in NVTX's tables of functions. */
#pragma once

/* Ranges alone start no recording, so those before the first OpenCL call are held until then. */
void clg_nvtx_save_early_ranges(void);
