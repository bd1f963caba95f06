#include "tests/analysis/random-traces.h"

#include "libtrace/analysis/analysis.h"
#include "libtrace/drivers/build-options.h"

#include <CL/cl.h>

enum { MOST_QUEUES = 5, N_BUFFERS = 6, MOST_THREADS = 3, MOST_STEPS = 9 };

typedef struct {
    Sim *sim;
    GRand *dice;
    SimQueue queues[MOST_QUEUES];
    uint32_t n_queues;
    SimBuffer buffers[N_BUFFERS];
    SimEvent last;
    SimDevice device;
    uint32_t round;

} Program;

/* Contents and places stay, or change with the round. */
static SimData roll_data(const Program *program, GRand *dice, int64_t bytes)
{
    int64_t offset = roll(dice, 3) ? 0 : program->round * bytes;
    uint32_t content = roll(dice, 2) ? 1 : 2 + program->round;
    return (SimData){((uint64_t)roll(dice, 4) << 32) + (uint64_t)offset, offset,
                     roll(dice, 4) ? content : 0, content, roll(dice, CLG_HOST_MEMORY_PINNED + 1)};
}

static void roll_details(const Program *program, GRand *dice, SimCommand *command)
{
    static const int64_t sizes[] = {4, 4096, 4096, 4 << 20};
    command->reach = roll(dice, 6) ? CLG_REACH_LISTED : CLG_REACH_DEVICE + roll(dice, 2);
    if (command->kind == CLG_COMMAND_KERNEL) {
        command->may_write = roll(dice, 4) ? 0 : program->buffers[roll(dice, N_BUFFERS)];
        if (roll(dice, 3) == 0)
            command->sizes = (SimSizes){roll(dice, 2) ? 97 : 1 << 20, roll(dice, 2), 32, false};
    } else if (command->kind == CLG_COMMAND_READ || command->kind == CLG_COMMAND_WRITE) {
        bool reads = command->kind == CLG_COMMAND_READ;
        command->reads = reads ? command->writes : 0;
        command->writes = reads ? 0 : command->writes;
        command->bytes = sizes[roll(dice, G_N_ELEMENTS(sizes))];
        command->data = roll_data(program, dice, command->bytes);
    }
}

static SimCommand roll_command(Program *program, GRand *dice)
{
    ClgCommandKind kind =
        roll(dice, 2) ? CLG_COMMAND_KERNEL
                      : roll(dice, 1 + (roll(dice, 2) ? CLG_COMMAND_WRITE : CLG_COMMAND_OTHER));
    SimCommand command = {program->queues[roll(dice, program->n_queues)], roll_length(dice),
                          .kind = kind};
    command.writes = roll(dice, 8) ? program->buffers[roll(dice, N_BUFFERS)] : 0;
    command.reads = roll(dice, 3) ? 0 : program->buffers[roll(dice, N_BUFFERS)];
    command.groups = roll(dice, 3) ? 1 : 100;
    command.after = roll(dice, 4) ? 0 : program->last;
    command.blocking = clg_command_kind_is_transfer(kind) && roll(dice, 2);
    roll_details(program, dice, &command);
    return command;
}

static void set_up_and_use(Program *program, GRand *dice, uint32_t line, SimCommand command)
{
    Sim *sim = program->sim;
    ClgTime ns = roll_length(dice);
    bool leaks = roll(dice, 3) == 0;
    sim_leak(sim, leaks);
    SimContext context = roll(dice, 3) ? 0 : sim_create_context(sim, line, ns);
    bool has_queue = context != 0 || roll(dice, 2);
    if (has_queue)
        command.queue = sim_create_queue(sim, line, program->device, ns);
    if (roll(dice, 2)) {
        sim_call(sim, line, CLG_CALL_CREATE_PROGRAM, 0, US);
        sim_build(sim, line, roll(dice, 2) * program->round, 10 * ns);
    }
    SimKernel kernel = sim_create_kernel(sim, line, "step", ns);
    sim_enqueue(sim, line, command);
    sim_leak(sim, false);
    if (leaks)
        return;
    sim_call(sim, line, CLG_CALL_RELEASE_KERNEL, kernel, ns);
    if (has_queue)
        sim_call(sim, line, CLG_CALL_RELEASE_QUEUE, command.queue, US);
    if (context != 0)
        sim_call(sim, line, CLG_CALL_RELEASE_CONTEXT, context, ns);
}

static void send_round(Program *program, uint32_t line, SimCommand command)
{
    SimCommand read = {
        command.queue,
        command.ns,
        .reads = program->buffers[0],
        CLG_COMMAND_READ,
        .blocking = true,
        .bytes = 4096,
        .data = {1 << 20, 0, 2 + program->round, 2 + program->round, CLG_HOST_MEMORY_PAGEABLE}};
    SimCommand write = read;
    write.kind = CLG_COMMAND_WRITE;
    write.reads = 0;
    write.writes = command.writes;
    sim_enqueue(program->sim, line, read);
    program->last = sim_enqueue(program->sim, line, write);
}

static void take_step(Program *program, GRand *dice, uint32_t line)
{
    Sim *sim = program->sim;
    SimCommand command = roll_command(program, dice);
    uint32_t choice = roll(dice, 18);
    if (choice < 7 || program->last == 0) {
        program->last = sim_enqueue(sim, line, command);
    } else if (choice < 9) {
        sim_finish(sim, line, command.queue);
    } else if (choice == 9) {
        sim_wait(sim, line, program->last);
    } else if (choice == 10) {
        sim_poll(sim, line, program->last, US);
    } else if (choice == 11) {
        sim_flush(sim, line, command.queue);
    } else if (choice == 12) {
        sim_build(sim, line, 7, command.ns);
    } else if (choice == 13) {
        command.writes = sim_create(sim, line, (ClgMemory){.size = 64}, command.ns);
        sim_enqueue(sim, line, command);
        sim_release(sim, line, command.writes, US);
    } else if (choice == 14 && !command.blocking && command.kind != CLG_COMMAND_READ) {
        command.after = sim_user_event(sim, line);
        sim_enqueue(sim, line, command);
        sim_work(sim, command.ns);
        sim_set_event(sim, line, command.after);
    } else if (choice == 15) {
        set_up_and_use(program, dice, line, command);
    } else if (choice == 16) {
        send_round(program, line, command);
    } else {
        sim_work(sim, command.ns);
    }
}

/* Every round of a loop takes the same steps. */
static void run_loop(Program *program, uint32_t first_line)
{
    guint32 seed = g_rand_int(program->dice);
    uint32_t n_steps = 1 + roll(program->dice, MOST_STEPS);
    program->last = 0;
    uint32_t n_rounds = roll(program->dice, 40) ? roll(program->dice, 20) : 600;
    for (program->round = 0; program->round < n_rounds; program->round++) {
        g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
        for (uint32_t step = 0; step < n_steps; step++)
            take_step(program, dice, first_line + step);
    }
}

static void run_process(Sim *sim, GRand *dice)
{
    Program program = {sim, dice, .n_queues = 1 + roll(dice, MOST_QUEUES)};
    SimDevice devices[] = {sim_device(sim, roll(dice, 3), 1 + roll(dice, 8)),
                           sim_device(sim, roll(dice, 3), 2)};
    program.device = devices[0];
    for (uint32_t i = 0; i < program.n_queues; i++)
        program.queues[i] = sim_queue(sim, devices[roll(dice, 4) == 0], roll(dice, 4) == 0);
    for (uint32_t i = 0; i < N_BUFFERS; i++) {
        ClgMemory memory = {.size = 16};
        if (roll(dice, 3) == 0)
            memory = (ClgMemory){.flags = CL_MEM_USE_HOST_PTR, 16, 4096 + 12 * i};
        program.buffers[i] = sim_create(sim, 1, memory, US);
    }
    SimThread workers[MOST_THREADS];
    uint32_t n_workers = roll(dice, 2) ? 0 : roll(dice, MOST_THREADS);
    for (uint32_t i = 0; i < n_workers; i++) {
        SimThread main_thread = sim_switch(sim, workers[i] = sim_thread(sim));
        run_loop(&program, 100 * (i + 1));
        sim_switch(sim, main_thread);
    }
    run_loop(&program, 10);
    for (uint32_t i = 0; i < n_workers; i++)
        sim_join(sim, workers[i]);
    sim_in_helper(sim, "solve", 29);
    run_loop(&program, 30);
    sim_in_helper(sim, NULL, 0);
    for (uint32_t i = 0; i < program.n_queues && roll(dice, 10); i++)
        sim_finish(sim, 50, program.queues[i]);
}

/* Samples of any state and stack, with holes, and ranges that need not nest. */
static void add_host_side(ClgModel *model, GRand *dice)
{
    uint32_t period_ns = (uint32_t)MIN(model->end_ns / 20 + 1, INT32_MAX);
    for (ClgIndex thread = 0; thread < model->n_threads && model->n_stacks > 0; thread++) {
        const ClgProcess *process = &model->processes[model->threads[thread].process];
        for (ClgTime at_ns = process->begin_ns; at_ns < process->end_ns;) {
            ClgTime end_ns = at_ns + 1 + roll(dice, period_ns);
            ClgHostSample sample = {at_ns, MIN(end_ns, process->end_ns), thread,
                                    .stack =
                                        roll(dice, 5) ? roll(dice, model->n_stacks) : CLG_NONE};
            sample.state = roll(dice, 2) ? CLG_THREAD_RUNNING : roll(dice, CLG_N_THREAD_STATES);
            sample.on_timer = sample.state == CLG_THREAD_SLEEPING && roll(dice, 2);
            if (roll(dice, 10) != 0)
                CLG_MODEL_APPEND(model, host_samples, sample);
            ClgNamedRange range = {at_ns, at_ns + (process->end_ns - at_ns) / 8, thread,
                                   .name = clg_model_intern(model, roll(dice, 2) ? "a" : "b")};
            if (roll(dice, 5) == 0)
                CLG_MODEL_APPEND(model, ranges, range);
            at_ns = end_ns;
        }
    }
}

static void add_examination(ClgModel *model, GRand *dice, ClgIndex shape, ClgIndex call)
{
    const char *const *rules = clg_rule_names();
    const char *rule;
    do
        rule = rules[roll(dice, g_strv_length((char **)rules))];
    while (!clg_rule_is_examined(rule));
    ClgIndex site = model->calls[call].site;
    ClgExamination examination = {shape, model->shapes[shape].name, US, .work_items = 32};
    ClgKernelLine line = {CLG_MODEL_APPEND(model, examinations, examination), .line = 1, "x++;"};
    ClgKernelLead lead = {rule,
                          CLG_MODEL_APPEND(model, kernel_lines, line),
                          model->sites[site].stack,
                          1 + roll(dice, 1000),
                          "Slow.",
                          "Mend it."};
    CLG_MODEL_APPEND(model, kernel_leads, lead);
}

/* What the compiler made of the kernels, and what was found in them. */
static void add_kernel_facts(ClgModel *model, GRand *dice)
{
    for (ClgIndex i = 0; i < MIN(model->n_commands, 10); i++) {
        const ClgCommand *command = &model->commands[i];
        ClgShape *shape = &model->shapes[command->shape];
        if (shape->name == NULL || shape->build != CLG_NONE)
            continue;
        const ClgSite *site = clg_call_site(model, command->call);
        ClgBuild build = {model->threads[site->thread].process, site->stack, "clBuildProgram",
                          roll(dice, 3) ? "" : CLG_NO_OPTIMIZATION};
        shape->build = CLG_MODEL_APPEND(model, builds, build);
        shape->private_bytes = (int32_t)roll(dice, 256);
        add_examination(model, dice, command->shape, command->call);
    }
}

ClgModel *random_trace_new(guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    SimDriver driver = {.noise_seed = roll(dice, 4) ? seed : 0};
    driver.lazy = roll(dice, 4) == 0;
    driver.takes_turns = roll(dice, 4) == 0;
    driver.first_use_blocks = roll(dice, 4) == 0;
    driver.reads_block = roll(dice, 4) == 0;
    driver.no_times = roll(dice, 10) == 0;
    driver.queue_depth = roll(dice, 4) ? 0 : 10;
    driver.compile_ns = roll(dice, 4) ? 0 : 30 * MS;
    driver.spins = roll(dice, 3) == 0;
    driver.core_wait_ns = roll(dice, 10) ? 0 : 2 * MS;
    driver.platform = roll(dice, 4) ? NULL : "NVIDIA CUDA";
    Sim *sim = sim_new(driver);
    run_process(sim, dice);
    for (uint32_t more = roll(dice, 4) ? 0 : 2; more > 0; more--) {
        sim_process(sim, roll(dice, 2) ? MS : sim_now(sim) + 5 * MS);
        run_process(sim, dice);
    }
    if (seed % 16 == 0)
        sim_poll(sim, 61, sim_user_event(sim, 60), MS);
    ClgModel *model = sim_end(sim);
    if (roll(dice, 3) != 0)
        add_host_side(model, dice);
    if (roll(dice, 4) == 0)
        add_kernel_facts(model, dice);
    return model;
}
