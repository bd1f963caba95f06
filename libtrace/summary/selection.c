#include "libtrace/summary/selection.h"

#include "libtrace/model/error.h"
#include "libtrace/model/phrase.h"
#include "libtrace/model/quantity.h"
#include "libtrace/summary/loops.h"
#include "libtrace/summary/ranges.h"

enum { MOST_NAMES_LISTED = 8 };

static bool parse_time(const char *option, const char *text, ClgTime *time, GError **error)
{
    ClgQuantity quantity = {0};
    bool parsed = text == NULL || clg_quantity_parse(text, CLG_UNIT_TIME, option, &quantity, error);
    *time = text != NULL && parsed ? (ClgTime)quantity.value : CLG_NO_TIME;
    return parsed;
}

bool clg_selection_parse(ClgSelection *selection, const char *from, const char *to,
                         const char *range, GError **error)
{
    selection->range = range;
    if (!parse_time("--from", from, &selection->times.begin_ns, error) ||
        !parse_time("--to", to, &selection->times.end_ns, error))
        return false;
    return to == NULL || selection->times.end_ns > MAX(0, selection->times.begin_ns) ||
           clg_refuse_usage(error, "--to takes a time after that of --from, not '%s'", to);
}

/* Spans come in order of their beginnings. */
static void add_span(GArray *spans, ClgSpan span)
{
    ClgSpan *last = spans->len > 0 ? &g_array_index(spans, ClgSpan, spans->len - 1) : NULL;
    if (last != NULL && span.begin_ns <= last->end_ns)
        clg_time_raise(&last->end_ns, span.end_ns);
    else if (clg_span_length(span) > 0)
        g_array_append_val(spans, span);
}

/* A span is extended to the end of its commands. Its beginning moves past the time in which
 * commands from outside the spans still held the device. */
ClgTimeWindow clg_window_of_enqueues(const ClgModel *model, const ClgSpan *spans, uint32_t count)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(ClgSpan));
    ClgIndex next = 0;
    ClgTime others_until = 0;
    for (const ClgSpan *span = spans; span < spans + count; span++) {
        ClgSpan running = {CLG_MAX_TIME, span->end_ns};
        for (; next < model->n_commands &&
               model->calls[model->commands[next].call].begin_ns < span->end_ns;
             next++) {
            const ClgCommand *command = &model->commands[next];
            if (model->calls[command->call].begin_ns < span->begin_ns)
                clg_time_raise(&others_until, command->end_ns);
            else if (clg_command_has_times(command))
                running = clg_span_join(running, (ClgSpan){command->start_ns, command->end_ns});
        }
        ClgTime begin_ns =
            running.begin_ns != CLG_MAX_TIME ? MIN(running.begin_ns, others_until) : 0;
        add_span(times, (ClgSpan){MAX(span->begin_ns, begin_ns), running.end_ns});
    }
    if (times->len == 0)
        g_array_append_val(times, spans[0]);
    uint32_t n_times = times->len;
    return (ClgTimeWindow){(ClgSpan *)(void *)g_array_free(times, FALSE), n_times,
                           clg_duplicate(spans, count * sizeof *spans), count};
}

void clg_time_window_clear(ClgTimeWindow *window)
{
    g_free((void *)window->spans);
    g_free((void *)window->enqueues);
}

static int compare_spans(const void *a, const void *b)
{
    return clg_time_compare(((const ClgSpan *)a)->begin_ns, ((const ClgSpan *)b)->begin_ns);
}

static bool has_name(const ClgNamedRange *range, const char *name)
{
    size_t length = range->domain != NULL ? strlen(range->domain) : 0;
    return range->kind != CLG_RANGE_MARK &&
           (strcmp(range->name, name) == 0 ||
            (length > 0 && strncmp(range->domain, name, length) == 0 && name[length] == ':' &&
             strcmp(range->name, name + length + 1) == 0));
}

static void find_named(const ClgModel *model, const char *name, GArray *found)
{
    for (const ClgNamedRange *range = model->ranges; range < model->ranges + model->n_ranges;
         range++) {
        if (has_name(range, name))
            g_array_append_val(found, ((ClgSpan){range->begin_ns, range->end_ns}));
    }
    g_array_sort(found, compare_spans);
}

static void find_numbered(const ClgModel *model, const char *text, GArray *found)
{
    const char *mark = strrchr(text, '#');
    guint64 number = 0;
    if (mark == NULL || !g_ascii_string_to_unsigned(mark + 1, 10, 1, G_MAXUINT32, &number, NULL))
        return;
    g_autofree char *name = g_strchomp(g_strndup(text, (gsize)(mark - text)));
    find_named(model, name, found);
    g_array_remove_range(found, 0, (guint)MIN(number - 1, found->len));
    g_array_set_size(found, MIN(found->len, 1));
}

static void find_steady(const ClgModel *model, GArray *found)
{
    g_autoptr(ClgHost) host = clg_host_new(model);
    g_autoptr(ClgLoops) loops = clg_loops_new(host);
    const ClgLoop *loop = clg_main_loop(loops);
    if (loop == NULL)
        return;
    ClgSpan span = clg_loop_steady(loop);
    g_array_append_val(found, span);
}

static bool refuse_range(const ClgModel *model, const char *path, const char *name, GError **error)
{
    if (strcmp(name, "steady") == 0)
        return clg_refuse_usage(error, "%s has no main loop, so no steady part", path);
    ClgRangeFigures *figures = clg_range_figures_new(model);
    g_autoptr(GString) names = g_string_new("'steady'");
    for (uint32_t i = 0; i < MIN(figures->n_groups, MOST_NAMES_LISTED); i++) {
        const ClgRangeGroup *group = &figures->groups[i];
        if (group->total_ns > 0)
            g_string_append_printf(names, ", '%s' (%u)",
                                   clg_phrase_range_name(&model->ranges[group->example]),
                                   group->count);
    }
    clg_range_figures_free(figures);
    return clg_refuse_usage(error, "%s has no range '%s'; try %s", path, name, names->str);
}

bool clg_selection_find(ClgSelection selection, const ClgModel *model, const char *path,
                        ClgTimeWindow *window, GError **error)
{
    *window = CLG_WHOLE_TRACE;
    if (clg_selection_is_whole(selection))
        return true;
    ClgTime origin_ns = clg_trace_time(model, 0);
    ClgSpan times = {MAX(selection.times.begin_ns, origin_ns) - origin_ns, model->end_ns};
    if (selection.times.end_ns != CLG_NO_TIME)
        times.end_ns = MIN(times.end_ns, selection.times.end_ns - origin_ns);
    if (times.begin_ns >= model->end_ns)
        return clg_refuse_usage(error, "--from takes a time before the end of %s at %s", path,
                                clg_phrase_time(origin_ns + model->end_ns));
    if (selection.range == NULL) {
        *window = (ClgTimeWindow){clg_duplicate(&times, sizeof times), .n_spans = 1};
        return true;
    }
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(ClgSpan));
    g_autofree char *name = g_utf8_make_valid(selection.range, -1);
    find_named(model, name, found);
    if (found->len == 0)
        find_numbered(model, g_strstrip(name), found);
    if (found->len == 0)
        find_named(model, name, found);
    if (found->len == 0 && strcmp(name, "steady") == 0)
        find_steady(model, found);
    if (found->len == 0)
        return refuse_range(model, path, name, error);
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(ClgSpan));
    for (guint i = 0; i < found->len; i++)
        add_span(spans, clg_span_intersect(times, g_array_index(found, ClgSpan, i)));
    if (spans->len == 0)
        return clg_refuse_usage(error, "%s has no range '%s' at these times", path, name);
    *window = clg_window_of_enqueues(model, (ClgSpan *)(void *)spans->data, spans->len);
    return true;
}
