#include "libtrace/job/stretches.h"

#include "libtrace/job/liveness.h"
#include "libtrace/job/spool-folder.h"
#include "libtrace/model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static void add_stretch(GArray *stretches, ClgSpan span)
{
    bool follows = stretches->len == 0 ? span.begin_ns >= 0
                                       : span.begin_ns >= clg_stretches_extent(stretches).end_ns;
    if (follows && span.end_ns > span.begin_ns)
        g_array_append_val(stretches, span);
}

/* If the control has been lost, all that the spool holds is read. */
GArray *clg_stretches_read(const char *folder, int64_t *last_ns)
{
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(ClgSpan));
    g_autofree char *path = g_build_filename(folder, CLG_CONTROL_NAME, NULL);
    ClgControl control;
    int fd = clg_open_regular(path);
    flock(fd, LOCK_SH);
    if (read(fd, &control, sizeof control) != sizeof control)
        control = (ClgControl){.until_ns = CLG_NEVER};
    for (ClgSpan span; read(fd, &span, sizeof span) == sizeof span && span.end_ns > 0;)
        add_stretch(stretches, span);
    close(fd);
    add_stretch(stretches, (ClgSpan){control.from_ns, control.until_ns});
    *last_ns = CLAMP(control.last_ns, 0, CLG_MAX_TIME);
    return stretches;
}

/* Processes read the two times with no lock, and see a pause between the two stores. */
static bool start(ClgControl *control, int fd, int64_t now_ns)
{
    ClgSpan earlier = {control->from_ns, control->until_ns};
    if (earlier.begin_ns <= now_ns) {
        if (write(fd, &earlier, sizeof earlier) != sizeof earlier)
            return false;
        if (control->left_ns != CLG_NEVER)
            control->left_ns -= clg_span_length(earlier);
    }
    control->from_ns = now_ns;
    control->until_ns = control->left_ns != CLG_NEVER ? now_ns + control->left_ns : CLG_NEVER;
    return true;
}

static bool apply(ClgControl *control, int fd, bool records, bool *changed, GError **error)
{
    int64_t now_ns = clg_now_ns();
    *changed = records != clg_control_records_at(control, now_ns);
    if (clg_control_is_done_at(control, now_ns))
        return !records || clg_refuse_usage(error, "its --duration has passed");
    if (!records && now_ns < control->from_ns) {
        control->from_ns = CLG_NEVER;
        control->until_ns = CLG_NEVER;
    } else if (!records && *changed) {
        control->until_ns = now_ns;
    } else if (*changed && !start(control, fd, now_ns)) {
        g_set_error_literal(error, CLG_ERROR, CLG_ERROR_IO, g_strerror(errno));
        return false;
    }
    return true;
}

/* The processes read the control from shared memory and compare it with their clock, and another
 * host shares neither. */
static bool can_switch(const char *folder, GError **error)
{
    g_autofree char *host = clg_spool_host_of_other_kernel(folder);
    if (host == NULL && (clg_spool_is_held(folder) || clg_spool_in_use(folder)))
        return clg_spool_check_version(folder, error);
    if (host == NULL)
        host = clg_spool_other_host(folder);
    return host != NULL ? clg_refuse_usage(error, "its job is on %s; run this command there", host)
                        : clg_refuse_usage(error, "it is not being recorded");
}

bool clg_stretches_switch(const char *folder, bool records, bool *changed, GError **error)
{
    if (!can_switch(folder, error))
        return false;
    g_autofree char *path = g_build_filename(folder, CLG_CONTROL_NAME, NULL);
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    ClgControl *control = fd >= 0 && flock(fd, LOCK_EX) == 0 ? clg_control_map(folder, true) : NULL;
    bool done = control != NULL && apply(control, fd, records, changed, error);
    if (control == NULL)
        g_set_error_literal(error, CLG_ERROR, CLG_ERROR_IO,
                            errno == ENOENT   ? "it is not being recorded"
                            : errno == EACCES ? "only the user who records it can"
                                              : g_strerror(errno));
    g_clear_pointer(&control, clg_control_unmap);
    close(fd);
    return done;
}

void clg_stretches_clip(GArray *stretches, ClgSpan span)
{
    guint kept = 0;
    for (guint i = 0; i < stretches->len; i++) {
        ClgSpan part = clg_span_intersect(clg_stretch_at(stretches, i), span);
        if (part.end_ns > part.begin_ns)
            g_array_index(stretches, ClgSpan, kept++) = part;
    }
    g_array_set_size(stretches, kept);
}

guint clg_stretches_find(const GArray *stretches, int64_t at_ns)
{
    guint first = 0;
    for (guint past = stretches->len; first < past;) {
        guint middle = first + (past - first) / 2;
        if (clg_stretch_at(stretches, middle).end_ns <= at_ns)
            first = middle + 1;
        else
            past = middle;
    }
    return first;
}
