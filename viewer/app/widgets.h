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

G_DECLARE_FINAL_TYPE(ClgOverview, clg_overview, CLG, OVERVIEW, AdwBin)
void clg_overview_bind(ClgOverview *self, ClgDocument *document);

G_DECLARE_FINAL_TYPE(ClgNotes, clg_notes, CLG, NOTES, GtkBox)
void clg_notes_bind(ClgNotes *self, ClgDocument *document, bool compares);

G_DECLARE_FINAL_TYPE(ClgSourceView, clg_source_view, CLG, SOURCE_VIEW, AdwBin)
void clg_source_view_show(ClgSourceView *self, ClgTrace *trace, const ClgFrame *frame);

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

/* Sets plain text, made printable. */
void clg_label_printf(GtkLabel *label, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For a GtkBox, GtkGrid or GtkListBox. */
void clg_widget_remove_children(void *container);

/* As large as the widget, in the pixels of its screen. */
cairo_surface_t *clg_widget_new_image(GtkWidget *widget);

/* Adds an item of plain text, made printable and shortened. */
void clg_menu_append(GMenu *menu, const char *text, const char *action, GVariant *target);
