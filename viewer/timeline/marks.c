#include "viewer/timeline/marks.h"

#include <string.h>

ClgFilter *clg_filter_new(const ClgModel *model)
{
    ClgFilter *filter = g_new(ClgFilter, 1);
    *filter = (ClgFilter){g_new0(bool, model->n_shapes), g_new0(bool, model->n_sites), 0, INT64_MAX,
                          false};
    return filter;
}

static bool holds(const char *text, const char *folded_part)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return strstr(folded, folded_part) != NULL;
}

ClgFilter *clg_filter_new_for_text(const ClgTrace *trace, const char *text)
{
    const ClgModel *model = trace->model;
    ClgFilter *filter = clg_filter_new(model);
    g_autofree char *part = g_strstrip(g_utf8_casefold(text, -1));
    for (ClgIndex i = 0; i < model->n_shapes; i++)
        filter->shapes[i] = holds(trace->name_of_shape[i]->label, part);
    /* "rk" is meant to find the kernel rk_step, not every call made from rk.c. */
    bool names_line = strchr(part, ':') != NULL || strchr(part, '.') != NULL;
    for (ClgIndex i = 0; i < model->n_sites; i++) {
        g_autofree char *place = names_line ? clg_trace_describe_site(trace, i) : NULL;
        filter->sites[i] = holds(names_line ? place : model->sites[i].function, part);
    }
    return filter;
}

ClgFilter *clg_filter_copy(const ClgModel *model, const ClgFilter *filter)
{
    ClgFilter *copy = g_memdup2(filter, sizeof *filter);
    copy->shapes = g_memdup2(filter->shapes, model->n_shapes * sizeof(bool));
    copy->sites = g_memdup2(filter->sites, model->n_sites * sizeof(bool));
    return copy;
}

void clg_filter_free(ClgFilter *filter)
{
    if (filter == NULL)
        return;
    g_free(filter->shapes);
    g_free(filter->sites);
    g_free(filter);
}

static ClgTrack *filter_track(const ClgTrack *track, const ClgFilter *filter)
{
    const ClgModel *model = track->source.trace->model;
    bool of_calls = track->source.kind == CLG_SPANS_CALLS;
    ClgTrack *matches = clg_track_new(track->source);
    for (uint32_t i = 0; i < track->count; i++) {
        ClgIndex id = clg_track_id(track, i);
        if (of_calls ? !filter->sites[model->calls[id].site]
                     : !filter->shapes[model->commands[id].shape])
            continue;
        if (filter->measured_only && clg_track_is_estimated(track, i))
            continue;
        ClgTime length = clg_span_length(clg_track_span(track, i));
        if (length >= filter->shortest_ns && length <= filter->longest_ns)
            clg_track_append(matches, id);
    }
    clg_track_seal(matches);
    return matches;
}

ClgMarks *clg_marks_new(const ClgLanes *lanes, const ClgFilter *filter)
{
    ClgMarks *marks = g_new0(ClgMarks, 1);
    marks->tracks = g_ptr_array_new_with_free_func((GDestroyNotify)clg_track_free);
    for (ClgIndex i = 0; i < lanes->rows->len; i++) {
        const ClgRow *row = clg_lanes_row(lanes, i);
        ClgTrack *matches = NULL;
        if (row->kind == CLG_ROW_CALLS || row->kind == CLG_ROW_QUEUE) {
            matches = filter_track(row->track, filter);
            marks->count += matches->count;
        }
        g_ptr_array_add(marks->tracks, matches);
    }
    return marks;
}

void clg_marks_free(ClgMarks *marks)
{
    if (marks == NULL)
        return;
    g_ptr_array_unref(marks->tracks);
    g_free(marks);
}
