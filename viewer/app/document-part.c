/* Narrowing the figures to what is selected. */
#include "viewer/app/document-private.h"

#include "libtrace/model/describe.h"
#include "libtrace/summary/selection.h"

/* A drag or a held key changes the selection more often than this. */
enum { SETTLING_MS = 100 };

typedef struct {
    ClgTrace *trace;
    ClgItem item;
} Request;

static void free_request(void *request)
{
    clg_trace_unref(((Request *)request)->trace);
    g_free(request);
}

static void *narrow(void *data, GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
    const Request *request = data;
    ClgProgress progress = clg_job_progress(cancellable);
    if (request->item.kind != CLG_ITEM_RANGE)
        return clg_trace_narrow(request->trace, CLG_WINDOW_OF(request->item.span), &progress);
    g_auto(ClgTimeWindow) window =
        clg_window_of_enqueues(request->trace->model, &request->item.span, 1);
    return clg_trace_narrow(request->trace, window, &progress);
}

static char *name_part(const ClgModel *model, const ClgItem *item)
{
    if (item->kind == CLG_ITEM_STEP)
        return g_strdup_printf("Step %u", item->index + 1);
    return item->kind == CLG_ITEM_RANGE ? clg_describe_printable(model->ranges[item->index].name)
                                        : g_strdup("Measured span");
}

static void show_part(void *owner, void *result, G_GNUC_UNUSED const GError *error)
{
    ClgDocument *self = owner;
    g_autoptr(ClgTrace) part = result;
    bool ends_what_if = clg_timeline_trace_of(self->timeline, self->what_if)->whole != NULL;
    g_free(self->part.name);
    self->part.name = part != NULL ? name_part(part->model, &self->part.wanted) : NULL;
    clg_timeline_set_part(self->timeline, part);
    g_signal_emit_by_name(self, "part");
    if (ends_what_if)
        clg_document_set_what_if(self, NULL);
    clg_document_changed(self);
}

static void start_narrowing(void *data)
{
    static const ClgJobKind kind = {narrow, show_part, free_request,
                                    (GDestroyNotify)clg_trace_unref};
    ClgDocument *self = data;
    Request request = {clg_trace_ref(clg_document_lanes(self)->trace), self->part.wanted};
    self->part.timer = 0;
    clg_job_start(&self->part.job, &kind, self, clg_duplicate(&request, sizeof request));
}

static void stop_narrowing(ClgDocument *self)
{
    g_clear_handle_id(&self->part.timer, g_source_remove);
    clg_job_cancel(&self->part.job);
}

static bool chooses_part(const ClgItem *item)
{
    return item->run == CLG_RUN_FIRST &&
           (item->kind == CLG_ITEM_STEP || item->kind == CLG_ITEM_RANGE);
}

void clg_document_narrow_to_selection(ClgDocument *self)
{
    const ClgTimeline *timeline = self->timeline;
    ClgItem wanted = {.span = timeline->measured};
    if (clg_span_length(wanted.span) <= 0 && chooses_part(&timeline->selection))
        wanted = timeline->selection;
    if (clg_span_length(wanted.span) <= 0)
        return;
    wanted.span = clg_span_intersect(wanted.span,
                                     (ClgSpan){0, clg_document_lanes(self)->trace->model->end_ns});
    if (clg_span_length(wanted.span) <= 0 || clg_items_equal(&wanted, &self->part.wanted))
        return;
    stop_narrowing(self);
    self->part.wanted = wanted;
    self->part.timer = g_timeout_add_once(SETTLING_MS, start_narrowing, self);
}

void clg_document_forget_part(ClgDocument *self)
{
    stop_narrowing(self);
    self->part.wanted = (ClgItem){0};
    g_clear_pointer(&self->part.name, g_free);
}

void clg_document_widen(ClgDocument *self)
{
    self->timeline->measured = (ClgSpan){0};
    if (chooses_part(&self->timeline->selection))
        self->timeline->selection = (ClgItem){0};
    clg_document_forget_part(self);
    if (self->timeline->part != NULL)
        show_part(self, NULL, NULL);
}

const char *clg_document_get_part_name(ClgDocument *self)
{
    return self->part.name;
}
