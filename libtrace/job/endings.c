#include "libtrace/job/endings.h"

#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Lets the processes collect the times of their last commands. */
enum { AFTER_DURATION_NS = 200000000 };

/* A record that a full disk refuses is lost. */
static void append(const char *path, ClgRecordKind kind, void *record, size_t size)
{
    g_autofree char *ending = clg_ending_path(path);
    ((ClgRecordHead *)record)->size_and_kind = (uint32_t)size << 8 | kind;
    int fd = open(ending, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
    G_GNUC_UNUSED ssize_t written = write(fd, record, size);
    close(fd);
}

static void append_lifetime(const char *path, ClgLifetimeRecord record)
{
    append(path, CLG_RECORD_LIFETIME, &record, sizeof record);
}

/* With an exec in between, the start belongs to the first image and the status to the last. */
void clg_endings_note_child(const char *folder, pid_t pid, int64_t begin_ns, int exit_status)
{
    int64_t now_ns = clg_now_ns();
    g_autofree char *prefix = g_strdup_printf("%d-", (int)pid);
    g_auto(GStrv) paths = clg_spool_list(folder);
    const char *first = NULL;
    const char *last = NULL;
    int64_t earliest_ns = CLG_NEVER;
    int64_t latest_ns = 0;
    for (char **path = paths; *path != NULL; path++) {
        bool has_pid = g_str_has_prefix(strrchr(*path, '/') + 1, prefix);
        const ClgSpoolHeader *header = has_pid ? clg_spool_map_header(*path, false) : NULL;
        if (header != NULL && clg_pid_is_ours(header)) {
            first = header->begin_ns < earliest_ns ? *path : first;
            last = header->begin_ns >= latest_ns ? *path : last;
            earliest_ns = MIN(earliest_ns, header->begin_ns);
            latest_ns = MAX(latest_ns, header->begin_ns);
        }
        g_clear_pointer(&header, clg_spool_unmap_header);
    }
    if (first == NULL || last == NULL)
        return;
    append_lifetime(first, (ClgLifetimeRecord){.begin_ns = begin_ns, .exit_status = -1});
    append_lifetime(last, (ClgLifetimeRecord){.end_ns = now_ns, .exit_status = exit_status});
}

void clg_endings_note_command_status(const char *folder, int status)
{
    g_auto(GStrv) paths = clg_spool_list(folder);
    for (char **path = paths; *path != NULL && status > 0; path++)
        append_lifetime(*path, (ClgLifetimeRecord){.exit_status = -1, .command_status = status});
}

void clg_endings_note_sampler_failure(const char *folder)
{
    g_auto(GStrv) paths = clg_spool_list(folder);
    for (char **path = paths; *path != NULL; path++)
        append(*path, CLG_RECORD_OBSTACLE, &(ClgRecordHead){.id = CLG_OBSTACLE_SAMPLER_FAILED},
               sizeof(ClgRecordHead));
}

bool clg_end_recording_if_done(ClgControl *control)
{
    if (control == NULL || !clg_control_is_done_at(control, clg_now_ns() - AFTER_DURATION_NS))
        return false;
    control->is_over = true;
    return true;
}
