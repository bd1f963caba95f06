/* The pending commands that may write to host memory, which say when that memory holds the bytes of
 * a transfer that does not block.
 *
 * A read's bytes are there from its end until the program learns of that. The recorder nearly
 * always learns first, as the program's waits and polls return through it. */
#pragma once

#include "libtrace/record/recording/contents.h"

/* One such command. These functions take NULL too. */
typedef struct ClgFlight ClgFlight;

typedef enum {
    CLG_LANDED,       /* it has ended well */
    CLG_LANDED_BADLY, /* it has ended, but its memory is not to be read */
    CLG_LOST,         /* nothing will show when it ends */
} ClgLanding;

/* Before a read is passed on. `in_order_queue` is its queue's id, or 0. */
ClgFlight *clg_flight_of_read(const ClgHostTransfer *read, ClgSpoolId in_order_queue,
                              bool to_be_recorded);

/* Before a command is passed on that may write anywhere in host memory. */
ClgFlight *clg_flight_to_anywhere(void);

/* Frees it, and records a read's contents if they are sure to be there. */
void clg_flight_end(ClgFlight *flight, ClgLanding landing);

/* The program may learn unseen that pending reads have ended, as from a callback. */
void clg_flights_doubt(void);

/* Before a blocking read is passed on. */
void clg_flights_overwrite(const ClgHostRegion *host);

/* A gate is an unset user event that a command waits for. The host may yet fill the memory of a
 * write behind it. */
void clg_flights_count_gates(int change);
bool clg_flights_are_gated(void);

/* Whether the memory of a write that has just been enqueued may still change before it runs. */
bool clg_flights_may_change(const ClgHostRegion *host);
