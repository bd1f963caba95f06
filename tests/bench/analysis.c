/* Times the analysis, and measures its memory, on simulated traces of several shapes.
 *
 *     bench-analysis-run [COMMANDS [SHAPE...]]
 *
 * Each shape runs in a process of its own, so that peaks of memory are its own. */
#include "tests/analysis/simulator.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 3, MOST_LANES = 256 };

typedef struct {
    const char *name;
    uint32_t n_lanes; /* each has a queue and a buffer */
    enum { ONE_THREAD, THREADS, PROCESSES } spread;
    uint32_t n_sites;
    uint32_t wait_every;
    enum {
        PLAIN,
        NO_TIMES,
        FRESH_BUFFERS,
        SIX_FAULTS,
        LEAKS,
        NEW_DATA,
        SAME_DATA,
        FRESH_DATA,
        PIECES,
        FEEDBACK
    } twist;
} Shape;

static const Shape shapes[] = {
    {"pipeline", 1, ONE_THREAD, 1, 1000, PLAIN},
    {"wait-each", 1, ONE_THREAD, 1, 1, PLAIN},
    {"host-only", 1, ONE_THREAD, 1, 1, NO_TIMES},
    {"never-waits", 4, ONE_THREAD, 1, UINT32_MAX, PLAIN},
    {"many-buffers", 1, ONE_THREAD, 1, 1000, FRESH_BUFFERS},
    {"many-sites", 1, ONE_THREAD, 500, 1, PLAIN},
    {"many-queues", MOST_LANES, ONE_THREAD, 1, 100, PLAIN},
    {"many-threads", MOST_LANES, THREADS, 1, 1, PLAIN},
    {"many-processes", MOST_LANES, PROCESSES, 1, 1, PLAIN},
    {"many-faults", 2, ONE_THREAD, 1, 1, SIX_FAULTS},
    {"leaks", 1, ONE_THREAD, 1, 1000, LEAKS},
    {"new-data", 1, ONE_THREAD, 1, 3, NEW_DATA},
    {"same-data", 1, ONE_THREAD, 1, 3, SAME_DATA},
    {"fresh-data", 1, ONE_THREAD, 1, 3, FRESH_DATA},
    {"pieces", 1, ONE_THREAD, 1, 1000, PIECES},
    {"feedback", 1, ONE_THREAD, 1, 3, FEEDBACK},
};

typedef struct {
    SimThread thread;
    SimCommand kernel;
} Lane;

static void open_lanes(Sim *sim, const Shape *shape, Lane *lanes)
{
    SimDevice device = sim_device(sim, CLG_DEVICE_GPU, 16);
    for (uint32_t i = 0; i < shape->n_lanes; i++) {
        if (i > 0 && shape->spread == PROCESSES) {
            sim_process(sim, 0);
            device = sim_device(sim, CLG_DEVICE_GPU, 16);
        }
        lanes[i].thread = shape->spread == ONE_THREAD ? 1 : sim_thread(sim);
        lanes[i].kernel =
            (SimCommand){sim_queue(sim, device, false), 20 * US, .writes = sim_buffer(sim)};
    }
}

/* A stretch of the run for each of several faults. */
static void commit_fault(Sim *sim, Lane *lanes, uint32_t round, uint32_t fault)
{
    SimCommand command = lanes[fault == 3 ? round % 2 : 0].kernel;
    if (fault == 1)
        command = (SimCommand){command.queue, US, .reads = command.writes, CLG_COMMAND_READ,
                               .blocking = true};
    if (fault == 3 || fault == 4)
        command.ns = 120 * US;
    if (fault == 4)
        command.writes = lanes[round % 2].kernel.writes;
    if (fault == 5 && round % 1000 == 0)
        sim_build(sim, 90, 1, 100 * MS);
    sim_enqueue(sim, 10 * fault + 10, command);
    if (fault == 0 || fault == 2 || fault == 3 || round % 1000 == 0)
        sim_finish(sim, 10 * fault + 11, command.queue);
    if (fault == 2)
        sim_work(sim, 260 * US);
}

/* Pieces are all writes. The others write, launch and read in turn. */
static void move_data(Sim *sim, const Shape *shape, SimCommand kernel, SimBuffer input,
                      uint32_t index)
{
    enum { BYTES = 4096 };
    uint32_t step = shape->twist == PIECES ? 0 : index % 3;
    uint32_t label = shape->twist == SAME_DATA && step == 0 ? 1 : 2 + index;
    int64_t offset = shape->twist == PIECES ? (int64_t)(index % 1000) * BYTES : 0;
    uint64_t address = shape->twist == FEEDBACK ? 1 : 1 + (uint64_t)index * BYTES;
    SimCommand command = {kernel.queue, 2 * US, .blocking = (index + 1) % shape->wait_every == 0,
                          .bytes = BYTES,
                          .data = {address, offset, label, label, CLG_HOST_MEMORY_PAGEABLE}};
    command.kind = step == 0 ? CLG_COMMAND_WRITE : CLG_COMMAND_READ;
    command.writes = step == 0 ? input : 0;
    command.reads = step == 0 ? 0 : kernel.writes;
    kernel.reads = input;
    sim_enqueue(sim, 10 + step, step == 1 ? kernel : command);
}

static ClgModel *simulate(const Shape *shape, uint32_t n_commands)
{
    Sim *sim = sim_new((SimDriver){.no_times = shape->twist == NO_TIMES, .noise_seed = 1});
    Lane lanes[MOST_LANES] = {0};
    open_lanes(sim, shape, lanes);
    SimBuffer input = sim_create(sim, 1, (ClgMemory){.size = 1 << 22}, US);
    sim_leak(sim, shape->twist == LEAKS);
    for (uint32_t i = 0; i < n_commands; i++) {
        Lane *lane = &lanes[i % shape->n_lanes];
        uint32_t round = i / shape->n_lanes;
        uint32_t line = 10 + 2 * (round % shape->n_sites);
        sim_switch(sim, lane->thread);
        if (shape->twist == SIX_FAULTS) {
            commit_fault(sim, lanes, i, (uint32_t)(6 * (uint64_t)i / n_commands));
            continue;
        }
        if (shape->twist == FRESH_DATA && i % 3 == 0) {
            sim_release(sim, 2, input, US);
            input = sim_create(sim, 3, (ClgMemory){.size = 4096}, US);
        }
        if (shape->twist >= NEW_DATA) {
            move_data(sim, shape, lane->kernel, input, i);
            continue;
        }
        if (shape->twist == LEAKS)
            sim_create_kernel(sim, 4, "step", 30 * US);
        if (shape->twist == FRESH_BUFFERS) {
            sim_release(sim, 2, lane->kernel.writes, 10 * US);
            lane->kernel.writes = sim_create(sim, 3, (ClgMemory){.size = 4096}, 20 * US);
        }
        sim_enqueue(sim, line, lane->kernel);
        if ((round + 1) % shape->wait_every == 0)
            sim_finish(sim, line + 1, lane->kernel.queue);
    }
    return sim_end(sim);
}

static double memory_bytes(const char *field)
{
    g_autofree char *status = NULL;
    g_assert_true(g_file_get_contents("/proc/self/status", &status, NULL, NULL));
    return 1024 * g_ascii_strtod(strstr(status, field) + strlen(field), NULL);
}

static int compare_seconds(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const Shape *shape, uint32_t n_commands)
{
    /* Keeps large blocks out of the heap, where freed ones would hide new ones. */
    mallopt(M_MMAP_THRESHOLD, 1 << 17);
    g_autoptr(ClgModel) model = simulate(shape, n_commands);
    malloc_trim(0);
    g_assert_true(g_file_set_contents_full("/proc/self/clear_refs", "5", 1,
                                           G_FILE_SET_CONTENTS_NONE, 0, NULL));
    double before = memory_bytes("VmRSS:");
    double seconds[ROUNDS];
    double kept = 0;
    double peak = 0;
    uint32_t n_findings = 0;
    for (int round = 0; round < ROUNDS; round++) {
        gint64 begin = g_get_monotonic_time();
        g_autoptr(ClgAnalysis) analysis = clg_analysis_new(model, NULL);
        seconds[round] = (double)(g_get_monotonic_time() - begin) / 1e6;
        if (round == 0) {
            kept = memory_bytes("VmRSS:") - before;
            peak = memory_bytes("VmHWM:") - before;
            n_findings = clg_analysis_count_ranked(analysis);
        }
    }
    qsort(seconds, ROUNDS, sizeof(double), compare_seconds);
    printf("%-15s %9u %9u %8.3f %7.0f %7.0f %9u\n", shape->name, n_commands, model->n_calls,
           seconds[ROUNDS / 2], kept / n_commands, peak / n_commands, n_findings);
}

int main(int argc, char **argv)
{
    guint64 n_commands = 1000000;
    if (argc > 1 && !g_ascii_string_to_unsigned(argv[1], 10, 1000, 50000000, &n_commands, NULL)) {
        fprintf(stderr, "usage: %s [COMMANDS [SHAPE...]]\n", argv[0]);
        return 2;
    }
    printf("Median of %d runs; memory in bytes for each command, beyond the model.\n\n", ROUNDS);
    printf("%-15s %9s %9s %8s %7s %7s %9s\n", "shape", "commands", "calls", "seconds", "kept",
           "peak", "findings");
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        if (argc > 2 && !g_strv_contains((const char *const *)argv + 2, shapes[i].name))
            continue;
        fflush(stdout);
        if (fork() == 0) {
            measure(&shapes[i], (uint32_t)n_commands);
            return 0;
        }
        int status = 0;
        if (wait(&status) < 0 || status != 0)
            return 1;
    }
    return 0;
}
