/* An examined kernel: its source with the counts of each line, and a heat map of its local sizes.
 */
#include "viewer/app/widgets.h"

#include "libtrace/model/describe.h"
#include "libtrace/summary/kernel-words.h"

enum {
    MOST_LINES = 400,
    LONGEST_LINE = 160,
    MOST_SIZES = 200,
    HOT_PER_MILLE = 200,
    WARM_PER_MILLE = 50
};

struct _ClgKernelPanel {
    AdwBin parent;
    ClgDocument *document;
    GtkLabel *title;
    GtkGrid *lines;
    GtkWidget *sizes_box;
    GtkGrid *sizes;
};

G_DEFINE_FINAL_TYPE(ClgKernelPanel, clg_kernel_panel, ADW_TYPE_BIN)

/* Of a long kernel, only the lines that do something. */
static GPtrArray *list_lines(const ClgModel *model, ClgIndex examination)
{
    GPtrArray *lines = g_ptr_array_new();
    for (uint32_t least = 0; least <= 1; least++) {
        g_ptr_array_set_size(lines, 0);
        for (ClgIndex i = 0; i < model->n_kernel_lines; i++) {
            if (model->kernel_lines[i].examination == examination &&
                model->kernel_lines[i].per_mille >= least)
                g_ptr_array_add(lines, &model->kernel_lines[i]);
        }
        if (lines->len <= MOST_LINES)
            break;
    }
    g_ptr_array_set_size(lines, (int)MIN(lines->len, MOST_LINES));
    return lines;
}

static void attach(GtkGrid *grid, GtkWidget *cell, int column, int row)
{
    gtk_grid_attach(grid, cell, column, row, 1, 1);
}

static const char *style_of(const ClgKernelLine *line)
{
    return line->per_mille >= HOT_PER_MILLE    ? "heat-3"
           : line->per_mille >= WARM_PER_MILLE ? "heat-2"
                                               : NULL;
}

static void show_column(ClgKernelPanel *self, const ClgModel *model, const GPtrArray *lines,
                        int column)
{
    bool is_used = false;
    for (guint i = 0; i < lines->len; i++)
        is_used |= clg_phrase_line_cell(model, lines->pdata[i], column) != NULL;
    if (!is_used)
        return;
    attach(self->lines, clg_cell_new(clg_line_titles[column], 1, "dim-label"), column, 0);
    for (guint i = 0; i < lines->len; i++)
        attach(self->lines,
               clg_cell_new(clg_phrase_line_cell(model, lines->pdata[i], column), 1,
                            style_of(lines->pdata[i])),
               column, (int)i + 1);
}

static void show_lines(ClgKernelPanel *self, const ClgModel *model, ClgIndex examination)
{
    g_autoptr(GPtrArray) lines = list_lines(model, examination);
    for (int column = 0; column < CLG_N_LINE_COLUMNS; column++)
        show_column(self, model, lines, column);
    for (guint i = 0; i < lines->len; i++) {
        const ClgKernelLine *line = lines->pdata[i];
        g_autoptr(GString) text = g_string_new(line->text);
        g_string_replace(text, "\t", "    ", 0);
        GtkWidget *source = clg_cell_new(
            clg_phrase("%4u  %s", line->line, clg_phrase_at_most(text->str, LONGEST_LINE)), 0,
            style_of(line));
        g_autofree char *file = clg_describe_kernel_file(&model->examinations[examination], line);
        g_autofree char *tooltip = clg_describe_printable(file);
        g_object_set(source, "hexpand", TRUE, "tooltip-text", tooltip, NULL);
        gtk_widget_add_css_class(source, "monospace");
        attach(self->lines, source, CLG_N_LINE_COLUMNS, (int)i + 1);
    }
    if (lines->len > 0)
        attach(self->lines, clg_cell_new("What one work-item does", 0, "dim-label"),
               CLG_N_LINE_COLUMNS, 0);
}

/* What a row of the map has in common: all but the size in the first dimension. */
static uint64_t row_key(const ClgSizeTiming *timing)
{
    return timing->local[2] << 32 | timing->local[1];
}

/* The place of a key among the different ones, from 1. */
static int rank_of(const GPtrArray *timings, const ClgSizeTiming *timing, bool in_rows)
{
    g_autoptr(GHashTable) smaller = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < timings->len; i++) {
        const ClgSizeTiming *other = timings->pdata[i];
        uint64_t key = in_rows ? row_key(other) : other->local[0];
        if (key < (in_rows ? row_key(timing) : timing->local[0]))
            g_hash_table_add(smaller, GSIZE_TO_POINTER(key));
    }
    return (int)g_hash_table_size(smaller) + 1;
}

static void show_size(ClgKernelPanel *self, const GPtrArray *timings, const ClgSizeTiming *timing,
                      ClgTime best_ns, bool is_current)
{
    int column = rank_of(timings, timing, false);
    int row = rank_of(timings, timing, true);
    if (gtk_grid_get_child_at(self->sizes, column, row) != NULL)
        return;
    if (gtk_grid_get_child_at(self->sizes, column, 0) == NULL)
        attach(self->sizes,
               clg_cell_new(timing->local[0] > 0 ? clg_phrase_count(timing->local[0]) : "auto",
                            0.5f, "dim-label"),
               column, 0);
    if (gtk_grid_get_child_at(self->sizes, 0, row) == NULL && timing->local[1] > 0)
        attach(self->sizes,
               clg_cell_new(clg_phrase("×%s%s", clg_phrase_count(timing->local[1]),
                                       timing->local[2] > 1
                                           ? clg_phrase("×%s", clg_phrase_count(timing->local[2]))
                                           : ""),
                            1, "dim-label"),
               0, row);
    double ratio = (double)timing->duration_ns / (double)MAX(1, best_ns);
    int heat = (ratio >= 1.1) + (ratio >= 1.3) + (ratio >= 1.8) + (ratio >= 3);
    GtkWidget *cell = clg_cell_new(clg_phrase(ratio < 9.95 ? "%.1f" : "%.0f", ratio), 0.5f,
                                   clg_phrase("heat-%d", heat));
    g_autofree char *size = clg_describe_size_timing(timing);
    gtk_widget_set_tooltip_text(cell,
                                clg_phrase("%s: %s%s", size, clg_phrase_time(timing->duration_ns),
                                           is_current ? ", as the program has it" : ""));
    if (is_current)
        gtk_widget_add_css_class(cell, "current");
    attach(self->sizes, cell, column, row);
}

static void show_sizes(ClgKernelPanel *self, const ClgModel *model, ClgIndex examination)
{
    const ClgShape *shape = &model->shapes[model->examinations[examination].shape];
    g_autoptr(GPtrArray) timings = g_ptr_array_new();
    ClgTime best_ns = CLG_MAX_TIME;
    for (ClgIndex i = 0; i < model->n_size_timings && timings->len < MOST_SIZES; i++) {
        if (model->size_timings[i].examination != examination)
            continue;
        g_ptr_array_add(timings, &model->size_timings[i]);
        best_ns = MIN(best_ns, model->size_timings[i].duration_ns);
    }
    for (guint i = 0; i < timings->len; i++) {
        const ClgSizeTiming *timing = timings->pdata[i];
        show_size(self, timings, timing, best_ns,
                  memcmp(timing->local, shape->local, sizeof shape->local) == 0);
    }
    gtk_widget_set_visible(self->sizes_box, timings->len > 0);
}

static void show_examination(ClgKernelPanel *self, const ClgModel *model, ClgIndex index)
{
    clg_widget_remove_children(self->lines);
    clg_widget_remove_children(self->sizes);
    if (index == model->n_examinations) {
        gtk_label_set_text(self->title,
                           "Choose Examine beside a kernel, to see what its lines do.");
        gtk_widget_set_visible(self->sizes_box, FALSE);
        return;
    }
    const ClgExamination *examination = &model->examinations[index];
    clg_label_printf(self->title, "%s: %s", clg_phrase_name(examination->name),
                     clg_phrase_examination(examination));
    show_lines(self, model, index);
    show_sizes(self, model, index);
}

bool clg_kernel_panel_show(ClgKernelPanel *self, const char *name)
{
    const ClgModel *model = clg_document_lanes(self->document)->trace->model;
    for (ClgIndex i = 0; i < model->n_examinations; i++) {
        g_autofree char *printable = clg_describe_printable(model->examinations[i].name);
        if (strcmp(printable, name) == 0) {
            show_examination(self, model, i);
            return true;
        }
    }
    return false;
}

static void show_first(ClgKernelPanel *self)
{
    show_examination(self, clg_document_lanes(self->document)->trace->model, 0);
}

void clg_kernel_panel_bind(ClgKernelPanel *self, ClgDocument *document)
{
    self->document = document;
    clg_document_listen(document, "opened", show_first, self);
}

static void clg_kernel_panel_class_init(ClgKernelPanelClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget, CLG_RESOURCE("kernel-panel.ui"));
    gtk_widget_class_bind_template_child(widget, ClgKernelPanel, title);
    gtk_widget_class_bind_template_child(widget, ClgKernelPanel, lines);
    gtk_widget_class_bind_template_child(widget, ClgKernelPanel, sizes_box);
    gtk_widget_class_bind_template_child(widget, ClgKernelPanel, sizes);
}

static void clg_kernel_panel_init(ClgKernelPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
