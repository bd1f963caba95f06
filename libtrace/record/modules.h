/* Turns addresses into modules and offsets, which ingest can resolve after the process is gone. */
#pragma once

#include "libtrace/spool/spool.h"

/* The module is 0 for an address outside any. */
ClgSpoolFrame clg_module_frame(uintptr_t address);
