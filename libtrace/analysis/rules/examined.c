/* The rules whose faults show only when a kernel is replayed alone. What they found is stored in
 * the trace, and findings/measured.c ranks it. Here they only say which kernels were not examined.
 */
#include "libtrace/analysis/findings/dominant.h"
#include "libtrace/analysis/findings/rule.h"

static void note_unexamined(const ClgScene *scene, ClgCollector *collector, bool needs_lines)
{
    ClgDominantKernel kernel;
    if (clg_find_unexamined_kernel(scene->accounts, needs_lines, &kernel))
        clg_collector_cannot_see(
            collector, (double)kernel.total_ns / (double)MAX(1, scene->accounts->wall_ns),
            "%skernel %s %s not examined; 'clgantt try' does that",
            needs_lines ? "the lines of " : "", scene->model->shapes[kernel.shape].name,
            needs_lines ? "were" : "was");
}

static void require_replays(const ClgScene *scene, ClgCollector *collector)
{
    note_unexamined(scene, collector, false);
}

static void require_lines(const ClgScene *scene, ClgCollector *collector)
{
    note_unexamined(scene, collector, true);
}

#define DEFINE_RULE(identifier, text, words, require)                                              \
    const ClgRule clg_rule_##identifier = {.name = (text),                                         \
                                           .title = (words),                                       \
                                           .is_lead = true,                                        \
                                           .is_examined = true,                                    \
                                           .collect = (require)}

DEFINE_RULE(work_group_shape, "work-group-shape", "A slow local size", require_replays);
DEFINE_RULE(faster_device, "faster-device", "Another device is faster", require_replays);
DEFINE_RULE(relaxed_math, "relaxed-math", "Strict arithmetic", require_replays);
DEFINE_RULE(uncoalesced_access, "uncoalesced-access", "Scattered memory access", require_lines);
DEFINE_RULE(repeated_access, "repeated-access", "Repeated memory access", require_lines);
DEFINE_RULE(contended_atomics, "contended-atomics", "Contended atomics", require_lines);
DEFINE_RULE(double_precision, "double-precision", "Double precision", require_lines);
DEFINE_RULE(private_array, "private-array", "A private array in memory", require_lines);
