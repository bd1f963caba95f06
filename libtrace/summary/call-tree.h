/* The program's own functions, by who calls whom. */
#pragma once

#include "libtrace/analysis/host/walk.h"

/* One function as reached by one chain of callers. All figures include what it calls. */
typedef struct {
    ClgIndex parent; /* or CLG_NONE */
    uint32_t depth;
    ClgIndex frame;    /* in it */
    ClgTime wall_ns;   /* over threads; of one that makes no OpenCL call, the time that it ran */
    ClgTime device_ns; /* of the commands that it enqueued */
    ClgTime idle_ns;   /* while the devices had no command, start-up and teardown included */
} ClgFunctionNode;

typedef struct {
    ClgFunctionNode *nodes; /* each is followed by its callees, the longest first */
    uint32_t n_nodes;
    ClgIndex *of_stack; /* the innermost node of each stack, or CLG_NONE */
} ClgCallTree;

/* The first step takes the time, and needs no analysis. The second frees the draft; without an
 * analysis it leaves the idle times 0. */
typedef struct ClgCallTreeDraft ClgCallTreeDraft;
ClgCallTreeDraft *clg_call_tree_begin(const ClgHost *host);
ClgCallTree *clg_call_tree_finish(ClgCallTreeDraft *draft, const ClgAnalysis *analysis);

/* Only who calls whom, which is quick: the figures are 0, and the order is any that has a function
 * after its caller. */
ClgCallTree *clg_call_tree_new_outline(const ClgModel *model);
void clg_call_tree_free(ClgCallTree *tree);

/* CLG_NONE if there is none, or if either is. */
ClgIndex clg_common_caller(const ClgCallTree *tree, ClgIndex a, ClgIndex b);

/* The innermost function that a thread is known to have been in, or CLG_NONE. Without a sample of
 * its own, that is the one which the calls before and after share. */
ClgIndex clg_call_tree_find(const ClgCallTree *tree, const ClgModel *model,
                            const ClgHostPiece *piece);
