#include "libtrace/record/recording/contents.h"

#include "libtrace/record/recording/pairing.h"
#include "libtrace/record/recording/writer.h"
#include "libtrace/record/routes/invocation.h"

/* Below this, the clock would cost a good part of what it measures. */
enum { SMALLEST_TIMED_EFFORT = 256 * 1024 };

static uint64_t hash_in_full(const ClgHostRegion *host)
{
    if (clg_host_region_effort(host) < SMALLEST_TIMED_EFFORT)
        return clg_host_region_hash(host);
    clg_call_expect_slow_work();
    int64_t before_ns = clg_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t hash = clg_host_region_hash(host);
    if (hash != 0)
        clg_pairing_note_cost(host, clg_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
    return hash;
}

void clg_contents_record(const ClgHostTransfer *transfer)
{
    size_t bytes = clg_host_region_bytes(&transfer->host);
    ClgContentRecord record = {.glimpse = clg_host_region_glimpse(&transfer->host)};
    if (record.glimpse == 0)
        return;
    if (bytes <= CLG_GLIMPSE_BYTES)
        record.content = record.glimpse;
    else if (clg_pairing_wants(transfer, record.glimpse))
        record.content = hash_in_full(&transfer->host);
    clg_write_record(CLG_RECORD_CONTENT, transfer->call, &record, sizeof record);
}
