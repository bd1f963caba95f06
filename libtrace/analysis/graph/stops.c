#include "libtrace/analysis/graph/stops.h"

#include "libtrace/analysis/base/support.h"

/* A change in the number of processes that are alive and not stopped, or of those stopped. */
typedef struct {
    ClgTime at_ns;
    int running;
    int stopped;
} Change;

typedef struct {
    ClgSpan span;
    ClgTime earlier_ns; /* the length of the standstills before it */
} Standstill;

static int compare_changes(const void *a, const void *b)
{
    return clg_time_compare(((const Change *)a)->at_ns, ((const Change *)b)->at_ns);
}

static GArray *find_standstills(const ClgModel *model)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        Change life[] = {{model->processes[i].begin_ns, 1, 0}, {model->processes[i].end_ns, -1, 0}};
        g_array_append_vals(changes, life, G_N_ELEMENTS(life));
    }
    for (ClgIndex i = 0; i < model->n_stops; i++) {
        Change stop[] = {{model->stops[i].begin_ns, -1, 1}, {model->stops[i].end_ns, 1, -1}};
        g_array_append_vals(changes, stop, G_N_ELEMENTS(stop));
    }
    g_array_sort(changes, compare_changes);

    GArray *standstills = g_array_new(FALSE, FALSE, sizeof(Standstill));
    Change now = {0};
    ClgTime total = 0;
    for (guint i = 0; i < changes->len; i++) {
        Change change = g_array_index(changes, Change, i);
        if (now.running <= 0 && now.stopped > 0 && change.at_ns > now.at_ns) {
            g_array_append_val(standstills, ((Standstill){{now.at_ns, change.at_ns}, total}));
            total += change.at_ns - now.at_ns;
        }
        now = (Change){change.at_ns, now.running + change.running, now.stopped + change.stopped};
    }
    return standstills;
}

static void close_up(const GArray *standstills, ClgTime *time)
{
    const Standstill *all = (const Standstill *)(void *)standstills->data;
    if (*time <= all[0].span.begin_ns)
        return;
    guint last = 0;
    for (guint past = standstills->len; last + 1 < past;) {
        guint middle = last + (past - last) / 2;
        *(all[middle].span.begin_ns < *time ? &last : &past) = middle;
    }
    *time -= all[last].earlier_ns + MIN(*time, all[last].span.end_ns) - all[last].span.begin_ns;
}

ClgModel *clg_model_without_stops(const ClgModel *model)
{
    g_autoptr(GArray) standstills = find_standstills(model);
    if (standstills->len == 0)
        return clg_model_ref(model);
    ClgModel *copy = clg_model_copy(model);
    copy->n_stops = 0;
    close_up(standstills, &copy->end_ns);
    for (ClgIndex i = 0; i < copy->n_processes; i++) {
        close_up(standstills, &copy->processes[i].begin_ns);
        close_up(standstills, &copy->processes[i].end_ns);
    }
    for (ClgIndex i = 0; i < copy->n_cpu_samples; i++)
        close_up(standstills, &copy->cpu_samples[i].at_ns);
    for (ClgIndex i = 0; i < copy->n_host_samples; i++) {
        close_up(standstills, &copy->host_samples[i].at_ns);
        close_up(standstills, &copy->host_samples[i].end_ns);
    }
    for (ClgIndex i = 0; i < copy->n_ranges; i++) {
        close_up(standstills, &copy->ranges[i].begin_ns);
        close_up(standstills, &copy->ranges[i].end_ns);
    }
    for (ClgIndex i = 0; i < copy->n_memories; i++) {
        close_up(standstills, &copy->memories[i].held_from_ns);
        close_up(standstills, &copy->memories[i].held_until_ns);
    }
    for (ClgIndex i = 0; i < copy->n_calls; i++) {
        close_up(standstills, &copy->calls[i].begin_ns);
        close_up(standstills, &copy->calls[i].end_ns);
    }
    for (ClgIndex i = 0; i < copy->n_commands; i++) {
        close_up(standstills, &copy->commands[i].queued_ns);
        close_up(standstills, &copy->commands[i].submit_ns);
        close_up(standstills, &copy->commands[i].start_ns);
        close_up(standstills, &copy->commands[i].end_ns);
    }
    return copy;
}

bool clg_pause_meets(const ClgModel *model, ClgIndex process, ClgSpan span)
{
    const ClgStop *stop = model->stops;
    for (uint32_t count = model->n_stops; count > 0;) {
        const ClgStop *middle = stop + count / 2;
        bool is_before = middle->process < process ||
                         (middle->process == process && middle->end_ns <= span.begin_ns);
        stop = is_before ? middle + 1 : stop;
        count = is_before ? (count - 1) / 2 : count / 2;
    }
    for (; stop < model->stops + model->n_stops && stop->process == process &&
           stop->begin_ns < span.end_ns;
         stop++) {
        if (stop->is_pause)
            return true;
    }
    return false;
}
