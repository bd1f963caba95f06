#include "viewer/app/column-view.h"

#include "viewer/app/widgets.h"

enum { MOST_CELL_CHARACTERS = 48 };

typedef struct {
    const ClgColumnViewKind *kind;
    void *data;
    unsigned index;
    bool is_number;
} Column;

/* A list of plain objects that know their position. */
G_DECLARE_FINAL_TYPE(ClgNumbers, clg_numbers, CLG, NUMBERS, GObject)

struct _ClgNumbers {
    GObject parent;
    unsigned count;
};

static GType get_item_type(G_GNUC_UNUSED GListModel *list)
{
    return G_TYPE_OBJECT;
}

static unsigned get_n_items(GListModel *list)
{
    return CLG_NUMBERS(list)->count;
}

static void *get_item(GListModel *list, unsigned position)
{
    if (position >= get_n_items(list))
        return NULL;
    GObject *item = g_object_new(G_TYPE_OBJECT, NULL);
    g_object_set_data_full(item, "row", clg_duplicate(&position, sizeof position), g_free);
    return item;
}

static unsigned row_of(const void *item)
{
    return *(unsigned *)g_object_get_data((GObject *)item, "row");
}

static void init_list_model(GListModelInterface *interface)
{
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(ClgNumbers, clg_numbers, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_list_model))

static void clg_numbers_class_init(G_GNUC_UNUSED ClgNumbersClass *class)
{
}

static void clg_numbers_init(G_GNUC_UNUSED ClgNumbers *self)
{
}

static void set_up_cell(const Column *column, GtkListItem *cell)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", column->is_number ? 1.0 : 0.0, NULL);
    if (!column->is_number)
        g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars",
                     MOST_CELL_CHARACTERS, NULL);
    gtk_list_item_set_child(cell, label);
}

static void bind_cell(const Column *column, GtkListItem *cell)
{
    g_autofree char *text =
        column->kind->cell(column->data, row_of(gtk_list_item_get_item(cell)), column->index);
    clg_label_printf(GTK_LABEL(gtk_list_item_get_child(cell)), "%s", text);
}

static int compare_rows(const void *a, const void *b, void *data)
{
    const Column *column = data;
    return column->kind->compare(column->data, row_of(a), row_of(b), column->index);
}

void clg_column_view_clear(GtkColumnView *view)
{
    gtk_column_view_set_model(view, NULL);
    gtk_column_view_sort_by_column(view, NULL, GTK_SORT_ASCENDING);
    GListModel *columns = gtk_column_view_get_columns(view);
    while (g_list_model_get_n_items(columns) > 0) {
        g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, 0);
        gtk_column_view_remove_column(view, column);
    }
}

GtkColumnViewColumn *clg_column_view_add_column(GtkColumnView *view, const ClgColumnViewKind *kind,
                                                void *data, const char *title, bool is_number)
{
    Column *column = g_new(Column, 1);
    *column = (Column){kind, data, g_list_model_get_n_items(gtk_column_view_get_columns(view)),
                       is_number};
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_object_set_data_full(G_OBJECT(factory), "column", column, g_free);
    g_signal_connect_swapped(factory, "setup", G_CALLBACK(set_up_cell), column);
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(bind_cell), column);
    g_autoptr(GtkColumnViewColumn) added = gtk_column_view_column_new(title, factory);
    gtk_column_view_column_set_resizable(added, TRUE);
    if (kind->compare != NULL) {
        g_autoptr(GtkSorter) sorter = GTK_SORTER(gtk_custom_sorter_new(compare_rows, column, NULL));
        gtk_column_view_column_set_sorter(added, sorter);
    }
    gtk_column_view_append_column(view, added);
    return added;
}

static void on_selected(GtkSingleSelection *selection, G_GNUC_UNUSED GParamSpec *property,
                        void *data)
{
    const ClgColumnViewKind *kind = g_object_get_data(G_OBJECT(selection), "kind");
    void *item = gtk_single_selection_get_selected_item(selection);
    if (item != NULL)
        kind->select(data, row_of(item));
}

void clg_column_view_show(GtkColumnView *view, const ClgColumnViewKind *kind, void *data,
                          unsigned n_rows)
{
    ClgNumbers *numbers = g_object_new(clg_numbers_get_type(), NULL);
    numbers->count = n_rows;
    g_autoptr(GListModel) rows = G_LIST_MODEL(numbers);
    if (kind->compare != NULL)
        rows = G_LIST_MODEL(
            gtk_sort_list_model_new(rows, g_object_ref(gtk_column_view_get_sorter(view))));
    g_autoptr(GtkSingleSelection) selection =
        g_object_new(GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "can-unselect", TRUE, NULL);
    gtk_single_selection_set_model(selection, rows);
    g_object_set_data(G_OBJECT(selection), "kind", (void *)kind);
    g_signal_connect(selection, "notify::selected-item", G_CALLBACK(on_selected), data);
    gtk_column_view_set_model(view, GTK_SELECTION_MODEL(selection));
}

void clg_column_view_unselect(GtkColumnView *view)
{
    GtkSelectionModel *selection = gtk_column_view_get_model(view);
    if (selection != NULL)
        gtk_single_selection_set_selected(GTK_SINGLE_SELECTION(selection),
                                          GTK_INVALID_LIST_POSITION);
}
