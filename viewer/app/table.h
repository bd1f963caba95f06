/* A GtkColumnView whose rows are only numbers, and whose cells are worded when they come into
 * view. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

/* `data` is the one given to clg_table_show. */
typedef struct {
    char *(*cell)(void *data, unsigned row, unsigned column); /* plain text, to be freed */
    int (*compare)(void *data, unsigned a, unsigned b, unsigned column); /* NULL: not sortable */
    void (*select)(void *data, unsigned row);
} ClgTableKind;

void clg_table_clear(GtkColumnView *view);

/* Call clg_table_clear first, then add the columns, then show the rows. */
GtkColumnViewColumn *clg_table_add_column(GtkColumnView *view, const ClgTableKind *kind, void *data,
                                          const char *title, bool is_number);
void clg_table_show(GtkColumnView *view, const ClgTableKind *kind, void *data, unsigned n_rows);
void clg_table_unselect(GtkColumnView *view);
