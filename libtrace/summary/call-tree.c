#include "libtrace/summary/call-tree.h"

#include "libtrace/model/keys.h"
#include "libtrace/model/own-code.h"

/* Its nodes are in the order in which they were met, so a parent comes before its children. */
typedef struct ClgCallTreeDraft {
    const ClgModel *model;
    ClgCallTree tree;
    GHashTable *keys;
    ClgIndex *between; /* for each site: the node of the time before it, where that has no stack */
    bool counts_all;   /* the thread being walked calls OpenCL, so its waiting counts too */
} Builder;

static ClgIndex add_nodes(Builder *builder, ClgIndex stack)
{
    ClgIndex path[CLG_DEEPEST_PATH];
    ClgIndex node = CLG_NONE;
    for (uint32_t depth = 0, count = clg_own_path(builder->model, stack, path); depth < count;
         depth++) {
        ClgKey key = clg_key_of_function(&builder->model->frames[path[depth]]);
        key.words[2] = node;
        ClgIndex child = clg_keys_number(builder->keys, key);
        if (child == builder->tree.n_nodes)
            CLG_MODEL_APPEND(&builder->tree, nodes,
                             (ClgFunctionNode){node, depth, .frame = path[depth]});
        node = child;
    }
    return node;
}

ClgCallTree *clg_call_tree_new_outline(const ClgModel *model)
{
    g_autoptr(GHashTable) keys = clg_keys_new();
    Builder builder = {model, {.of_stack = clg_indexes_new(model->n_stacks)}, .keys = keys};
    for (ClgIndex i = 0; i < model->n_stacks; i++)
        builder.tree.of_stack[i] = add_nodes(&builder, i);
    return clg_duplicate(&builder.tree, sizeof builder.tree);
}

ClgIndex clg_common_caller(const ClgCallTree *tree, ClgIndex a, ClgIndex b)
{
    const ClgFunctionNode *nodes = tree->nodes;
    while (a != b && a != CLG_NONE && b != CLG_NONE) {
        ClgIndex *deeper = nodes[a].depth > nodes[b].depth ? &a : &b;
        *deeper = nodes[*deeper].parent;
    }
    return a == b ? a : CLG_NONE;
}

static ClgIndex find_between(const ClgCallTree *tree, const ClgModel *model,
                             const ClgHostPiece *piece)
{
    if (piece->call == CLG_NONE || piece->previous == CLG_NONE)
        return CLG_NONE;
    return clg_common_caller(tree, tree->of_stack[clg_call_site(model, piece->previous)->stack],
                             tree->of_stack[clg_call_site(model, piece->call)->stack]);
}

ClgIndex clg_call_tree_find(const ClgCallTree *tree, const ClgModel *model,
                            const ClgHostPiece *piece)
{
    ClgIndex node =
        piece->stack != CLG_NONE && !piece->is_inferred ? tree->of_stack[piece->stack] : CLG_NONE;
    return node != CLG_NONE ? node : find_between(tree, model, piece);
}

static void add_piece(const ClgHostPiece *piece, void *data)
{
    Builder *builder = data;
    if (!builder->counts_all && piece->doing != CLG_DOING_RUNNING)
        return;
    ClgIndex node = piece->stack != CLG_NONE ? builder->tree.of_stack[piece->stack] : CLG_NONE;
    if (node == CLG_NONE && piece->call != CLG_NONE) {
        node = find_between(&builder->tree, builder->model, piece);
        builder->between[builder->model->calls[piece->call].site] = node;
    }
    if (node != CLG_NONE)
        clg_time_add(&builder->tree.nodes[node].wall_ns, clg_span_length(piece->span));
}

static void add_device_time(Builder *builder)
{
    const ClgModel *model = builder->model;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        ClgIndex node =
            builder->tree.of_stack[clg_call_site(model, model->commands[i].call)->stack];
        if (node != CLG_NONE && clg_has_times(model, i))
            clg_time_add(&builder->tree.nodes[node].device_ns, clg_length_of_command(model, i));
    }
}

static void add_idle_time(Builder *builder, const GArray *idle_stacks)
{
    for (guint i = 0; i < idle_stacks->len; i++) {
        const ClgIdleCode *code = &g_array_index(idle_stacks, ClgIdleCode, i);
        ClgIndex node = code->stack != CLG_NONE        ? builder->tree.of_stack[code->stack]
                        : code->site_after != CLG_NONE ? builder->between[code->site_after]
                                                       : CLG_NONE;
        if (node != CLG_NONE)
            clg_time_add(&builder->tree.nodes[node].idle_ns, code->idle_ns);
    }
}

static void include_callees(ClgCallTree *tree)
{
    for (ClgIndex i = tree->n_nodes; i-- > 0;) {
        const ClgFunctionNode *node = &tree->nodes[i];
        if (node->parent == CLG_NONE)
            continue;
        clg_time_add(&tree->nodes[node->parent].wall_ns, node->wall_ns);
        clg_time_add(&tree->nodes[node->parent].device_ns, node->device_ns);
        clg_time_add(&tree->nodes[node->parent].idle_ns, node->idle_ns);
    }
}

static int compare_nodes(const void *first, const void *second, void *data)
{
    const ClgFunctionNode *a = (const ClgFunctionNode *)data + *(const ClgIndex *)first;
    const ClgFunctionNode *b = (const ClgFunctionNode *)data + *(const ClgIndex *)second;
    return a->depth != b->depth ? clg_time_compare(a->depth, b->depth)
                                : clg_time_compare(b->wall_ns, a->wall_ns);
}

static ClgCallTree *put_in_order(const ClgCallTree *met, uint32_t n_stacks)
{
    uint32_t count = met->n_nodes;
    g_autofree uint32_t *sizes = g_new0(uint32_t, count + 1);
    g_autofree ClgIndex *order = g_new(ClgIndex, count + 1);
    for (ClgIndex i = count; i-- > 0;) {
        order[i] = i;
        sizes[MIN(met->nodes[i].parent, count)] += ++sizes[i];
    }
    g_qsort_with_data(order, (int)count, sizeof *order, compare_nodes, met->nodes);
    g_autofree ClgIndex *places = g_new0(ClgIndex, count + 1);
    g_autofree ClgIndex *next_child = g_new0(ClgIndex, count + 1);
    ClgCallTree tree = {g_new(ClgFunctionNode, count + 1), count, met->of_stack};
    for (uint32_t i = 0; i < count; i++) {
        ClgFunctionNode node = met->nodes[order[i]];
        ClgIndex *next = &next_child[MIN(node.parent, count)];
        places[order[i]] = *next;
        next_child[order[i]] = *next + 1;
        *next += sizes[order[i]];
        node.parent = node.parent != CLG_NONE ? places[node.parent] : CLG_NONE;
        tree.nodes[places[order[i]]] = node;
    }
    for (ClgIndex i = 0; i < n_stacks; i++)
        tree.of_stack[i] = tree.of_stack[i] != CLG_NONE ? places[tree.of_stack[i]] : CLG_NONE;
    return clg_duplicate(&tree, sizeof tree);
}

ClgCallTreeDraft *clg_call_tree_begin(const ClgHost *host)
{
    const ClgModel *model = host->model;
    g_autofree ClgCallTree *outline = clg_call_tree_new_outline(model);
    Builder builder = {model, *outline, .between = clg_indexes_new(model->n_sites)};
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        const ClgProcess *process = &model->processes[model->threads[i].process];
        builder.counts_all = host->threads[i].n_calls > 0;
        if (!model->threads[i].of_runtime)
            clg_host_walk(host, i, (ClgSpan){process->begin_ns, process->end_ns}, NULL, add_piece,
                          &builder);
    }
    add_device_time(&builder);
    return clg_duplicate(&builder, sizeof builder);
}

ClgCallTree *clg_call_tree_finish(ClgCallTreeDraft *draft, const ClgAnalysis *analysis)
{
    if (analysis != NULL)
        add_idle_time(draft, analysis->idle_stacks);
    include_callees(&draft->tree);
    ClgCallTree *tree = put_in_order(&draft->tree, draft->model->n_stacks);
    g_free(draft->tree.nodes);
    g_free(draft->between);
    g_free(draft);
    return tree;
}

void clg_call_tree_free(ClgCallTree *tree)
{
    if (tree == NULL)
        return;
    g_free(tree->nodes);
    g_free(tree->of_stack);
    g_free(tree);
}
