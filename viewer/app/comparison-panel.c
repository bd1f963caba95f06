/* The top of the sidebar while two traces are compared: what `clgantt diff` says first. */
#include "viewer/app/widgets.h"

#include "libtrace/compare/remarks.h"
#include "libtrace/model/phrase.h"
#include "viewer/app/compared-traces.h"
#include "viewer/app/job.h"

enum { MOST_OTHER_CHANGES = 3 };

typedef struct {
    ClgTrace *traces[2];
} Request;

struct _ClgComparisonPanel {
    GtkBox parent;
    ClgDocument *document;
    ClgTrace *second; /* as last seen */
    GCancellable *job;
};

G_DEFINE_FINAL_TYPE(ClgComparisonPanel, clg_comparison_panel, GTK_TYPE_BOX)

static void *word(void *data, G_GNUC_UNUSED GCancellable *cancellable, G_GNUC_UNUSED GError **error)
{
    g_auto(ClgComparedTraces) compared = clg_compare_traces(((Request *)data)->traces);
    return clg_comparison_remarks(compared.comparison, MOST_OTHER_CHANGES);
}

static void free_request(void *data)
{
    Request *request = data;
    clg_trace_unref(request->traces[0]);
    clg_trace_unref(request->traces[1]);
    g_free(request);
}

static void show_remarks(void *owner, void *result, G_GNUC_UNUSED const GError *error)
{
    static const char *const styles[] = {
        [CLG_TONE_GOOD] = "success", [CLG_TONE_BAD] = "error", [CLG_TONE_WARNING] = "warning"};
    ClgComparisonPanel *self = owner;
    g_autoptr(GArray) remarks = result;
    clg_widget_remove_children(self);
    gtk_box_append(GTK_BOX(self),
                   clg_label_new(clg_phrase("Compared with %s", self->second->title), "verdict"));
    for (guint i = 0; i < remarks->len; i++) {
        const ClgRemark *remark = &g_array_index(remarks, ClgRemark, i);
        g_autofree char *text =
            g_strdup_printf("%s: %s", remark->label, clg_phrase_without_flags(remark->text));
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

static void start_wording(ClgComparisonPanel *self)
{
    static const ClgJobKind kind = {word, show_remarks, free_request,
                                    (GDestroyNotify)g_array_unref};
    ClgTrace *first = clg_document_lanes(self->document)->trace;
    Request request = {{clg_trace_ref(first), clg_trace_ref(self->second)}};
    clg_job_start(&self->job, &kind, self, clg_duplicate(&request, sizeof request));
}

static void follow_second(ClgComparisonPanel *self)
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

void clg_comparison_panel_bind(ClgComparisonPanel *self, ClgDocument *document)
{
    self->document = document;
    clg_document_listen(document, "changed", follow_second, self);
}

static void clg_comparison_panel_finalize(GObject *object)
{
    g_clear_pointer(&CLG_COMPARISON_PANEL(object)->second, clg_trace_unref);
    G_OBJECT_CLASS(clg_comparison_panel_parent_class)->finalize(object);
}

static void clg_comparison_panel_class_init(ClgComparisonPanelClass *class)
{
    G_OBJECT_CLASS(class)->finalize = clg_comparison_panel_finalize;
}

static void clg_comparison_panel_init(ClgComparisonPanel *self)
{
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 8, NULL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "small");
}
