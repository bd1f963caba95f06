#include "viewer/timeline/flame-graph.h"

#include "libtrace/model/describe.h"

#include <math.h>

enum { NARROWEST_NAMED = 28, PADDING = 4 };

static ClgTime weigh(const ClgFunctionNode *node, bool only_idle)
{
    return only_idle ? node->idle_ns : node->wall_ns;
}

static void add_box(GArray *boxes, const ClgCallTree *tree, ClgIndex node, bool only_idle,
                    double left, double right)
{
    double top = tree->nodes[node].depth * CLG_FLAME_LEVEL_HEIGHT;
    ClgFlameBox box = {node,
                       weigh(&tree->nodes[node], only_idle),
                       {rint(left), top, rint(right), top + CLG_FLAME_LEVEL_HEIGHT}};
    if (right - left >= 1)
        g_array_append_val(boxes, box);
}

GArray *clg_flame_graph_lay_out(const ClgCallTree *tree, ClgIndex focus, bool only_idle,
                                double width)
{
    GArray *boxes = g_array_new(FALSE, FALSE, sizeof(ClgFlameBox));
    double total = 0;
    for (ClgIndex i = 0; i < tree->n_nodes; i++) {
        if (focus != CLG_NONE ? i == focus : tree->nodes[i].parent == CLG_NONE)
            total += (double)weigh(&tree->nodes[i], only_idle);
    }
    if (total <= 0)
        return boxes;
    for (ClgIndex i = focus; i != CLG_NONE; i = tree->nodes[i].parent)
        add_box(boxes, tree, i, only_idle, 0, width);
    g_autofree double *next_left = g_new0(double, tree->n_nodes + 1); /* the last is the roots' */
    for (ClgIndex i = focus != CLG_NONE ? focus + 1 : 0; i < tree->n_nodes; i++) {
        const ClgFunctionNode *node = &tree->nodes[i];
        if (focus != CLG_NONE && node->depth <= tree->nodes[focus].depth)
            break;
        double *left = &next_left[MIN(node->parent, tree->n_nodes)];
        next_left[i] = *left;
        *left += width * (double)weigh(node, only_idle) / total;
        add_box(boxes, tree, i, only_idle, next_left[i], *left);
    }
    return boxes;
}

char *clg_flame_graph_name(const ClgSummary *summary, ClgIndex node)
{
    ClgIndex frame = clg_summary_call_tree(summary)->nodes[node].frame;
    g_autofree char *name = clg_describe_function(&summary->model->frames[frame]);
    return clg_describe_printable(name);
}

void clg_flame_graph_draw(ClgCanvas *canvas, const ClgTheme *theme, const ClgSummary *summary,
                          const GArray *boxes)
{
    for (guint i = 0; i < boxes->len; i++) {
        const ClgFlameBox *box = &g_array_index(boxes, ClgFlameBox, i);
        g_autofree char *name = clg_flame_graph_name(summary, box->node);
        ClgColour colour = clg_colour_of_function(theme, name);
        ClgRect rect = box->rect;
        rect.bottom--;
        rect.right -= rect.right - rect.left > 2;
        clg_canvas_box(canvas, rect, colour);
        if (rect.right - rect.left < NARROWEST_NAMED)
            continue;
        g_autofree char *time = clg_describe_duration(box->ns);
        g_autofree char *label = g_strdup_printf("%s  %s", name, time);
        rect = clg_rect_between(rect, rect.left + PADDING, rect.right - PADDING);
        bool fits = clg_canvas_text_width(canvas, label, CLG_FONT_SMALL) <= rect.right - rect.left;
        clg_canvas_text(canvas, rect, fits ? label : name, CLG_FONT_SMALL,
                        clg_colour_for_text_on(colour));
    }
}
