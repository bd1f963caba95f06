/* How much CPU time each thread used, how much of it while its device worked, and whether
 * others kept it from the cores. */

#include "libtrace/analysis/accounts/accounts.h"
#include "libtrace/model/cpu-time.h"

/* The machine was too busy if a thread waited for a core for this share of the working time. */
#define BUSY_MACHINE_SHARE 0.4

/* A program that uses this share of a CPU device's cores keeps its own threads waiting. */
#define OWN_LOAD_SHARE 0.7

static int compare_sample_times(const void *a, const void *b, void *data)
{
    const ClgCpuSample *samples = data;
    return clg_time_compare(samples[*(const ClgIndex *)a].at_ns,
                            samples[*(const ClgIndex *)b].at_ns);
}

/* For each sample: the time for which its process had kept a device busy by then. */
static ClgTime *find_busy_times(const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    g_autofree ClgIndex *by_time = g_new(ClgIndex, model->n_cpu_samples);
    for (ClgIndex i = 0; i < model->n_cpu_samples; i++)
        by_time[i] = i;
    qsort_r(by_time, model->n_cpu_samples, sizeof(ClgIndex), compare_sample_times,
            model->cpu_samples);

    ClgTime *busy_at = g_new0(ClgTime, model->n_cpu_samples);
    g_autofree ClgTime *busy = g_new0(ClgTime, model->n_processes);
    g_autofree ClgTime *until = g_new0(ClgTime, model->n_processes);
    uint32_t next = 0;
    for (uint32_t i = 0; i < model->n_cpu_samples; i++) {
        const ClgCpuSample *sample = &model->cpu_samples[by_time[i]];
        for (; next < graph->n_timed; next++) {
            const ClgCommand *command = &model->commands[clg_graph_started(graph, next)];
            if (command->start_ns > sample->at_ns)
                break;
            ClgIndex process = clg_queue_of_command(model, graph->by_start[next])->process;
            busy[process] += MAX(0, command->end_ns - MAX(command->start_ns, until[process]));
            clg_time_raise(&until[process], command->end_ns);
        }
        ClgIndex process = model->threads[sample->thread].process;
        busy_at[by_time[i]] = busy[process] - MAX(0, until[process] - sample->at_ns);
    }
    return busy_at;
}

void clg_account_threads(ClgAnalysis *analysis, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    analysis->threads = g_new0(ClgThreadUse, model->n_threads);
    bool timed = !analysis->trust.from_host_calls;
    for (ClgIndex i = 0; !timed && i < model->n_threads; i++)
        analysis->threads[i].beside_device_ns = CLG_NO_TIME;
    if (model->n_cpu_samples == 0)
        return;
    g_autofree ClgTime *busy_at = find_busy_times(graph);
    ClgTime counted_ns = 0;
    for (ClgIndex i = 0; i < model->n_cpu_samples; i++) {
        const ClgCpuSample *sample = &model->cpu_samples[i];
        ClgThreadUse *use = &analysis->threads[sample->thread];
        bool is_first = i == 0 || sample[-1].thread != sample->thread;
        if (is_first)
            counted_ns = CLAMP(clg_cpu_sample_at(sample, 1, 0).cpu_ns, 0, CLG_MAX_TIME);
        ClgTime used = CLAMP(sample->cpu_ns, counted_ns, CLG_MAX_TIME) - counted_ns;
        counted_ns += used;
        use->cpu_ns += used;
        if (!timed || is_first || sample[-1].at_ns >= sample->at_ns)
            continue;
        double busy_share =
            (double)(busy_at[i] - busy_at[i - 1]) / (double)(sample->at_ns - sample[-1].at_ns);
        use->beside_device_ns += MIN(used, clg_time_scale(used, CLAMP(busy_share, 0, 1)));
    }
}

typedef struct {
    ClgTime cpu_ns;
    ClgTime waiting_ns;         /* for a core */
    ClgTime longest_waiting_ns; /* ... by any one thread */
    uint32_t cores;             /* of its CPU device, or 0 */
} Load;

static void add_load(Load *load, const ClgModel *model, ClgIndex thread, ClgSpan working)
{
    uint32_t count = 0;
    const ClgCpuSample *samples = clg_cpu_samples_of(model, thread, &count);
    if (count == 0)
        return;
    ClgCpuSample before = clg_cpu_sample_at(samples, count, working.begin_ns);
    ClgCpuSample after = clg_cpu_sample_at(samples, count, working.end_ns);
    clg_time_add(&load->cpu_ns, after.cpu_ns - before.cpu_ns);
    if (before.runnable_ns == CLG_NO_TIME || after.runnable_ns == CLG_NO_TIME)
        return;
    clg_time_add(&load->waiting_ns, after.runnable_ns - before.runnable_ns);
    clg_time_raise(&load->longest_waiting_ns, after.runnable_ns - before.runnable_ns);
}

/* On a CPU device, the program's own kernels also make its threads wait for cores, which says
 * nothing about the machine. That is taken to be the cause if the program fills the cores, or if
 * its threads run for longer than they wait. */
void clg_account_load(ClgAnalysis *analysis, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    g_autofree Load *loads = g_new0(Load, model->n_processes + 1);
    for (ClgIndex i = 0; i < model->n_threads; i++)
        add_load(&loads[model->threads[i].process], model, i,
                 graph->working[model->threads[i].process]);
    for (ClgIndex i = 0; i < model->n_devices; i++) {
        Load *load = &loads[model->devices[i].process];
        if (graph->capacity->traits[i]->runs_on_host)
            load->cores = MAX(load->cores, model->devices[i].compute_units);
    }
    for (ClgIndex i = 0; i < model->n_processes; i++) {
        double working = (double)clg_span_length(graph->working[i]);
        bool is_own_doing = loads[i].cores > 0 &&
                            (loads[i].waiting_ns <= loads[i].cpu_ns ||
                             (double)loads[i].cpu_ns >= OWN_LOAD_SHARE * working * loads[i].cores);
        analysis->trust.machine_was_busy |=
            working >= CLG_SHORTEST_SAMPLED && !is_own_doing &&
            (double)loads[i].longest_waiting_ns >= BUSY_MACHINE_SHARE * working;
    }
}
