#include "libtrace/analysis/findings/large-reads.h"

/* A smaller read takes little longer than a command's latency. */
#define SMALLEST_LARGE_READ (1 << 20)

static bool keeps_the_reads(ClgRemedyKind kind)
{
    return kind == CLG_REMEDY_DOUBLE_BUFFER || kind == CLG_REMEDY_DO_NOT_BLOCK ||
           kind == CLG_REMEDY_WAIT_LESS_OFTEN || kind == CLG_REMEDY_PIN_MEMORY ||
           kind == CLG_REMEDY_REUSE_HOST_MEMORY || kind == CLG_REMEDY_ALTERNATE_QUEUES;
}

/* The mean size of the loop's large reads, if they take longer than all its other commands; or 0.
 */
static uint64_t size_of_filling_reads(const ClgScene *scene, ClgIndex loop)
{
    const ClgModel *model = scene->model;
    ClgTime reads_ns = 0;
    ClgTime others_ns = 0;
    double bytes = 0;
    uint32_t n_reads = 0;
    for (ClgIndex command = 0; command < model->n_commands; command++) {
        if (clg_loop_of_call(scene->loops, model->commands[command].call) != loop ||
            !clg_has_times(model, command))
            continue;
        const ClgShape *shape = clg_command_shape(model, command);
        bool is_large_read = shape->kind == CLG_COMMAND_READ && shape->bytes >= SMALLEST_LARGE_READ;
        clg_time_add(is_large_read ? &reads_ns : &others_ns, clg_length_of_command(model, command));
        bytes += is_large_read ? (double)shape->bytes : 0;
        n_reads += is_large_read;
    }
    return reads_ns > others_ns ? (uint64_t)MIN(bytes / n_reads, 1e18) : 0;
}

void clg_advise_reading_less(ClgDraft *draft)
{
    ClgIndex loop = clg_loop_of_call(draft->scene->loops, draft->total.example);
    uint64_t size = loop != CLG_NONE && keeps_the_reads(draft->total.remedy)
                        ? size_of_filling_reads(draft->scene, loop)
                        : 0;
    if (size == 0)
        return;
    g_autofree char *advice = draft->finding->advice;
    draft->finding->advice =
        g_strdup_printf("Read less: reads of %s fill each round, so let a kernel pick or sum up "
                        "what the host needs. If it needs it all: %s",
                        clg_say_bytes(draft, size), advice);
}
