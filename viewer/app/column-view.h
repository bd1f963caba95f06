/* A GtkColumnView whose rows are only numbers, and whose cells are worded when they come into
 * view. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

/* `data` is the one given to clg_column_view_show. */
typedef struct {
    char *(*cell)(void *data, unsigned row, unsigned column); /* plain text, to be freed */
    int (*compare)(void *data, unsigned a, unsigned b, unsigned column); /* NULL: not sortable */
    void (*select)(void *data, unsigned row);
} ClgColumnViewKind;

void clg_column_view_clear(GtkColumnView *view);

/* Call clg_column_view_clear first, then add the columns, then show the rows. */
GtkColumnViewColumn *clg_column_view_add_column(GtkColumnView *view, const ClgColumnViewKind *kind,
                                                void *data, const char *title, bool is_number);
void clg_column_view_show(GtkColumnView *view, const ClgColumnViewKind *kind, void *data,
                          unsigned n_rows);
void clg_column_view_unselect(GtkColumnView *view);
