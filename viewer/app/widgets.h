/* The widgets of the window. Each shows the document that it is given, once, by its bind. */
#pragma once

#include "viewer/app/document.h"
#include "viewer/app/recording.h"

#include <adwaita.h>

#define CLG_APPLICATION_NAME "org.clgantt.Viewer"
#define CLG_RESOURCE(name) "/org/clgantt/Viewer/" name

G_DECLARE_FINAL_TYPE(ClgTimelineView, clg_timeline_view, CLG, TIMELINE_VIEW, GtkWidget)
void clg_timeline_view_bind(ClgTimelineView *self, ClgDocument *document, GtkAdjustment *scrolling);

/* Where keys zoom: at the pointer, else the selection, else the middle. */
double clg_timeline_view_zoom_centre(ClgTimelineView *self);

G_DECLARE_FINAL_TYPE(ClgFindingsPanel, clg_findings_panel, CLG, FINDINGS_PANEL, AdwBin)
void clg_findings_panel_bind(ClgFindingsPanel *self, ClgDocument *document);

G_DECLARE_FINAL_TYPE(ClgVerdictPanel, clg_verdict_panel, CLG, VERDICT_PANEL, AdwBin)
void clg_verdict_panel_bind(ClgVerdictPanel *self, ClgDocument *document);

G_DECLARE_FINAL_TYPE(ClgFiguresPanel, clg_figures_panel, CLG, FIGURES_PANEL, GtkBox)
void clg_figures_panel_bind(ClgFiguresPanel *self, ClgDocument *document);

G_DECLARE_FINAL_TYPE(ClgComparisonPanel, clg_comparison_panel, CLG, COMPARISON_PANEL, GtkBox)
void clg_comparison_panel_bind(ClgComparisonPanel *self, ClgDocument *document);

G_DECLARE_FINAL_TYPE(ClgKernelPanel, clg_kernel_panel, CLG, KERNEL_PANEL, AdwBin)
void clg_kernel_panel_bind(ClgKernelPanel *self, ClgDocument *document);

/* Returns false if the trace has no examination of a kernel of that name. */
bool clg_kernel_panel_show(ClgKernelPanel *self, const char *name);

G_DECLARE_FINAL_TYPE(ClgSourceView, clg_source_view, CLG, SOURCE_VIEW, AdwBin)
void clg_source_view_show(ClgSourceView *self, ClgTrace *trace, const ClgFrame *frame);

/* The same for a kernel's line, whose text is in the trace. */
void clg_source_view_show_kernel(ClgSourceView *self, const ClgModel *model,
                                 const ClgKernelLine *line);

/* Takes `path` for the file of the frame on show, and looks for other files likewise. Returns false
 * if it is no readable source file. */
bool clg_source_view_locate(ClgSourceView *self, const char *path);

G_DECLARE_FINAL_TYPE(ClgDetailsPanel, clg_details_panel, CLG, DETAILS_PANEL, AdwBin)
void clg_details_panel_bind(ClgDetailsPanel *self, ClgDocument *document);
bool clg_details_panel_locate_source(ClgDetailsPanel *self, const char *path);

G_DECLARE_FINAL_TYPE(ClgFlamePanel, clg_flame_panel, CLG, FLAME_PANEL, AdwBin)
void clg_flame_panel_bind(ClgFlamePanel *self, ClgDocument *document);

/* Gives the name and the middle of each box. */
typedef void (*ClgTextFunction)(void *data, GtkWidget *widget, const char *text, double x,
                                double y);
void clg_flame_panel_list(ClgFlamePanel *self, ClgTextFunction visit, void *data);

G_DECLARE_FINAL_TYPE(ClgStatisticsPanel, clg_statistics_panel, CLG, STATISTICS_PANEL, AdwBin)
void clg_statistics_panel_bind(ClgStatisticsPanel *self, ClgDocument *document);
void clg_statistics_panel_choose(ClgStatisticsPanel *self, ClgGrouping grouping);

G_DECLARE_FINAL_TYPE(ClgSqlPanel, clg_sql_panel, CLG, SQL_PANEL, AdwBin)
void clg_sql_panel_bind(ClgSqlPanel *self, ClgDocument *document);

/* What became of the last query, in words. */
const char *clg_sql_panel_get_status(ClgSqlPanel *self);

G_DECLARE_FINAL_TYPE(ClgHistogram, clg_histogram, CLG, HISTOGRAM, GtkDrawingArea)
void clg_histogram_bind(ClgHistogram *self, ClgDocument *document);

/* Takes the filter, marks its matches on the timeline and shows their durations, which lie within
 * `extremes`. A NULL filter empties the histogram. */
void clg_histogram_show(ClgHistogram *self, ClgFilter *filter, ClgSpan extremes);

G_DECLARE_FINAL_TYPE(ClgJobBar, clg_job_bar, CLG, JOB_BAR, AdwBin)
void clg_job_bar_bind(ClgJobBar *self, ClgDocument *document);
void clg_job_bar_set_recording(ClgJobBar *self, ClgRecording *recording);
void clg_job_bar_open_output(ClgJobBar *self);

/* Starts or stops the recording of the job. */
bool clg_job_bar_switch(ClgJobBar *self, GError **error);

/* Helpers */

/* A label of plain text that starts at the left and wraps. `style` is a CSS class, or NULL. */
GtkWidget *clg_label_new(const char *text, const char *style);

/* One that stays on its line. `text` and `style` may be NULL. */
GtkWidget *clg_cell_new(const char *text, float xalign, const char *style);

/* With the options of `record` named as the dialog names them. */
const char *clg_phrase_without_flags(const char *text);

/* Sets plain text, made printable. */
void clg_label_printf(GtkLabel *label, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether it is Ctrl+Enter. */
static inline bool clg_key_accepts(unsigned key, GdkModifierType held)
{
    return (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && (held & GDK_CONTROL_MASK);
}

/* `on_key` gets the widget and then the arguments of "key-pressed", before any child does. */
void clg_widget_take_keys_first(GtkWidget *widget, GCallback on_key);

/* For a GtkBox, GtkGrid or GtkListBox. */
void clg_widget_remove_children(void *container);

/* As large as the widget, in the pixels of its screen. */
cairo_surface_t *clg_widget_new_image(GtkWidget *widget);

/* Adds an item of plain text, made printable and shortened. */
void clg_menu_append(GMenu *menu, const char *text, const char *action, GVariant *target);
