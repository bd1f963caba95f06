#include "libtrace/record/recording/exit.h"

#include "libtrace/record/recording/detached-ingest.h"
#include "libtrace/record/recording/harvest.h"
#include "libtrace/record/recording/session.h"
#include "libtrace/record/recording/settings.h"

#include <stdlib.h>
#include <unistd.h>

CLG_PER_PROCESS static atomic_bool watching_exit;
CLG_PER_PROCESS static uint64_t calls_at_last_ingest;

/* Exit handlers are inherited by children, which may have recorded nothing. */
static bool owns_spool(void)
{
    return clg_state != CLG_UNSTARTED && clg_session.header != NULL &&
           clg_session.header->pid == getpid();
}

static void note_exit(int status)
{
    clg_session.header->exit_status = status & 0xff;
    clg_session.header->end_ns = clg_now_ns();
}

void clg_exit_note_final(int status)
{
    if (owns_spool())
        note_exit(status);
    clg_exit_count_departure(1);
}

void clg_exit_count_departure(int change)
{
    if (owns_spool())
        clg_session.header->departures += change;
}

/* Runs before the driver's own exit handlers, as it was registered after them. While commands are
 * pending this is also the last safe place to wait: PoCL crashes if the process lingers once
 * static destructors have run under its compiler. */
static void exit_while_driver_lives(int status, void *data)
{
    (void)data;
    if (!owns_spool())
        return;
    note_exit(status);
    if (clg_harvest_at_exit() && clg_settings()->record_spool == NULL) {
        calls_at_last_ingest = clg_session.n_calls;
        clg_detached_ingest_wait(clg_session.header, CLG_EXIT_BEGUN);
    }
}

static void exit_after_destructors(int status, void *data)
{
    (void)data;
    if (!owns_spool())
        return;
    clg_session.header->departures++;
    bool bare = clg_settings()->record_spool == NULL;
    if (bare)
        clg_state = CLG_STOPPED;
    if (clg_session.header->wanted_stage == CLG_EXIT_BEGUN &&
        calls_at_last_ingest == clg_session.n_calls) {
        clg_session.header->wanted_stage = CLG_EXIT_FINAL_UNCHANGED;
        return;
    }
    note_exit(status);
    if (bare)
        clg_detached_ingest_wait(clg_session.header, CLG_EXIT_FINAL);
}

void clg_exit_note_command(void)
{
    if (!watching_exit && !atomic_exchange(&watching_exit, true))
        on_exit(exit_while_driver_lives, NULL);
}

/* A handler registered this late runs after all libraries' destructors, which may call OpenCL. */
__attribute__((destructor)) static void on_unload(void)
{
    on_exit(exit_after_destructors, NULL);
}
