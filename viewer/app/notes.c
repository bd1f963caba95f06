/* Paragraphs of the sidebar that take long to word: the verdict in full, with the program's steps
 * and gaps; or those on a comparison. */
#include "viewer/app/widgets.h"

#include "libtrace/compare/remarks.h"
#include "libtrace/model/phrase.h"
#include "libtrace/summary/host-words.h"
#include "viewer/app/job.h"

enum { MOST_OTHER_CHANGES = 3, MOST_IDLE_CODE = 3, NEGLIGIBLE_PART = 20 };

typedef struct {
    ClgTrace *traces[2];
} Request;

struct _ClgNotes {
    GtkBox parent;
    ClgDocument *document;
    ClgTrace *second; /* as last seen */
    GCancellable *job;
};

G_DEFINE_FINAL_TYPE(ClgNotes, clg_notes, GTK_TYPE_BOX)

static void add(GArray *remarks, ClgTone tone, const char *label, const char *text)
{
    if (text != NULL)
        g_array_append_val(remarks, ((ClgRemark){tone, label, text}));
}

/* A part may have another main loop than the lane of steps shows, which would only confuse. */
static void add_steps(GArray *remarks, const ClgTrace *trace)
{
    const ClgSummary *summary = trace->part;
    const ClgLoop *loop = clg_main_loop(clg_summary_loops(summary));
    const ClgLoop *drawn = clg_main_loop(clg_summary_loops(trace->summary));
    if (loop == NULL || drawn == NULL ||
        clg_span_length(clg_trace_part_span(trace)) < 2 * drawn->median_ns ||
        loop->frame != drawn->frame)
        return;
    const ClgHost *host = summary->analysis->host;
    g_auto(ClgStepProfile) typical = clg_profile_typical_steps(host, loop);
    add(remarks, CLG_TONE_PLAIN, "Loop", clg_phrase("%s.", clg_phrase_steps(summary->model, loop)));
    add(remarks, CLG_TONE_PLAIN, "A step", clg_phrase_step(summary->model, &typical));
    if (clg_slow_steps_matter(loop))
        add(remarks, CLG_TONE_WARNING, "Slow", clg_phrase_slow_steps(host, loop));
}

static void add_idle_code(GArray *remarks, const ClgAnalysis *analysis)
{
    for (ClgIndex i = 0, n_added = 0; i < analysis->n_idle_code && n_added < MOST_IDLE_CODE; i++) {
        const ClgIdleCode *code = &analysis->idle_code[i];
        if (!clg_idle_code_matters(analysis, code, NEGLIGIBLE_PART))
            continue;
        add(remarks, CLG_TONE_PLAIN, clg_phrase("Idle for %s", clg_phrase_time(code->idle_ns)),
            clg_phrase("%s: %s%s%s", clg_phrase_idle_code(analysis->model, code),
                       code->is_pacing ? "pacing itself" : clg_doing_words(code->doing),
                       code->callee != NULL ? " in " : "",
                       code->callee != NULL ? code->callee : ""));
        n_added++;
    }
}

static GArray *remark_on_host(const ClgTrace *trace)
{
    GArray *remarks = g_array_new(FALSE, FALSE, sizeof(ClgRemark));
    const ClgGap *gap = clg_find_largest_gap(trace->analysis, clg_trace_part_span(trace));
    add(remarks, CLG_TONE_PLAIN, "Verdict", trace->part->verdict.text);
    add_steps(remarks, trace);
    if (gap != NULL)
        add(remarks, CLG_TONE_PLAIN, "Largest gap", clg_phrase_gap(trace->analysis, gap));
    add_idle_code(remarks, trace->part->analysis);
    return remarks;
}

static GArray *compare(ClgTrace *const traces[2])
{
    ClgSummary *shortened[2] = {NULL, NULL};
    const ClgSummary *summaries[2];
    for (int i = 0; i < 2; i++) {
        if (clg_left_out_time(traces[i]->analysis->part_ns) > 0)
            shortened[i] = clg_summary_without_stops(traces[i]->summary, NULL);
        summaries[i] = shortened[i] != NULL ? shortened[i] : traces[i]->summary;
    }
    char *titles[] = {traces[0]->title, traces[1]->title};
    ClgComparison *comparison = clg_comparison_new(summaries[0], summaries[1], titles);
    GArray *remarks = clg_comparison_remarks(comparison, MOST_OTHER_CHANGES);
    clg_comparison_free(comparison);
    g_clear_pointer(&shortened[0], clg_summary_free);
    g_clear_pointer(&shortened[1], clg_summary_free);
    return remarks;
}

static void *word(void *data, G_GNUC_UNUSED GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
    const Request *request = data;
    return request->traces[1] != NULL ? compare(request->traces)
                                      : remark_on_host(request->traces[0]);
}

static void free_request(void *data)
{
    Request *request = data;
    clg_trace_unref(request->traces[0]);
    g_clear_pointer(&request->traces[1], clg_trace_unref);
    g_free(request);
}

static void show_remarks(void *owner, void *result, G_GNUC_UNUSED const GError *error)
{
    static const char *const styles[] = {
        [CLG_TONE_GOOD] = "success", [CLG_TONE_BAD] = "error", [CLG_TONE_WARNING] = "warning"};
    ClgNotes *self = owner;
    g_autoptr(GArray) remarks = result;
    clg_widget_remove_children(self);
    if (self->second != NULL)
        gtk_box_append(
            GTK_BOX(self),
            clg_label_new(clg_phrase("Compared with %s", self->second->title), "title-4"));
    for (guint i = 0; i < remarks->len; i++) {
        const ClgRemark *remark = &g_array_index(remarks, ClgRemark, i);
        g_autofree char *text = g_strdup_printf("%s: %s", remark->label, remark->text);
        GtkWidget *label = clg_label_new(text, styles[remark->tone]);
        g_autoptr(PangoAttrList) attributes =
            pango_attr_list_copy(gtk_label_get_attributes(GTK_LABEL(label)));
        PangoAttribute *bold = pango_attr_weight_new(PANGO_WEIGHT_BOLD);
        bold->end_index = (guint)strlen(remark->label) + 1;
        pango_attr_list_insert(attributes, bold);
        gtk_label_set_attributes(GTK_LABEL(label), attributes);
        gtk_box_append(GTK_BOX(self), label);
    }
}

static void start_wording(ClgNotes *self)
{
    static const ClgJobKind kind = {word, show_remarks, free_request,
                                    (GDestroyNotify)g_array_unref};
    ClgTrace *first = clg_timeline_part(clg_document_timeline(self->document));
    Request request = {
        {clg_trace_ref(first), self->second != NULL ? clg_trace_ref(self->second) : NULL}};
    clg_job_start(&self->job, &kind, self, g_memdup2(&request, sizeof request));
}

static void follow_second(ClgNotes *self)
{
    const ClgLanes *lanes = clg_document_timeline(self->document)->runs[CLG_RUN_SECOND].lanes;
    ClgTrace *second = lanes != NULL ? lanes->trace : NULL;
    if (second == self->second)
        return;
    g_clear_pointer(&self->second, clg_trace_unref);
    clg_job_cancel(&self->job);
    clg_widget_remove_children(self);
    if (second != NULL) {
        self->second = clg_trace_ref(second);
        start_wording(self);
    }
}

void clg_notes_bind(ClgNotes *self, ClgDocument *document, bool compares)
{
    self->document = document;
    if (compares)
        clg_document_listen(document, "changed", follow_second, self);
    else
        clg_document_listen(document, "part", start_wording, self);
}

static void clg_notes_finalize(GObject *object)
{
    g_clear_pointer(&CLG_NOTES(object)->second, clg_trace_unref);
    G_OBJECT_CLASS(clg_notes_parent_class)->finalize(object);
}

static void clg_notes_class_init(ClgNotesClass *class)
{
    G_OBJECT_CLASS(class)->finalize = clg_notes_finalize;
}

static void clg_notes_init(ClgNotes *self)
{
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 8, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "small");
}
