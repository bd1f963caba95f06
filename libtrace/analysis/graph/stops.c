#include "libtrace/analysis/graph/stops.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/model/window.h"

/* A change in the number of processes that are alive and not stopped, or of those stopped. */
typedef struct {
    ClgTime at_ns;
    int running;
    int stopped;
} Change;

static int compare_changes(const void *a, const void *b)
{
    return clg_time_compare(((const Change *)a)->at_ns, ((const Change *)b)->at_ns);
}

/* The spans between those in which every living process was stopped. */
static GArray *find_running_spans(const ClgModel *model)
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

    GArray *spans = g_array_new(FALSE, FALSE, sizeof(ClgSpan));
    Change now = {0};
    ClgTime resumed_ns = 0;
    for (guint i = 0; i < changes->len; i++) {
        Change change = g_array_index(changes, Change, i);
        if (now.running <= 0 && now.stopped > 0 && change.at_ns > now.at_ns) {
            g_array_append_val(spans, ((ClgSpan){resumed_ns, now.at_ns}));
            resumed_ns = change.at_ns;
        }
        now = (Change){change.at_ns, now.running + change.running, now.stopped + change.stopped};
    }
    g_array_append_val(spans, ((ClgSpan){resumed_ns, model->end_ns}));
    return spans;
}

ClgModel *clg_model_without_stops(const ClgModel *model)
{
    g_autoptr(GArray) spans = find_running_spans(model);
    if (spans->len == 1)
        return clg_model_ref(model);
    ClgModel *running = clg_model_join_spans(model, &g_array_index(spans, ClgSpan, 0), spans->len);
    running->n_stops = 0;
    return running;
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
