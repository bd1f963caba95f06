/* The program's side of the simulator. */
#include "libtrace/model/blame.h"
#include "tests/analysis/simulator-private.h"

#include <CL/cl.h>

#define STARTUP_NS (5 * MS)
#define TEARDOWN_NS (2 * MS)
#define SAMPLE_PERIOD_NS (10 * MS)

ClgTime sim_now(const Sim *sim)
{
    return sim_current(sim)->now;
}

ClgIndex sim_next_call(const Sim *sim)
{
    return sim->model->n_calls;
}

void sim_stop(Sim *sim, ClgTime at_ns, ClgTime ns)
{
    sim->stop = (ClgSpan){at_ns, at_ns + ns};
}

void sim_leak(Sim *sim, bool leaks)
{
    sim->leaks = leaks;
}

static void sample_thread(Sim *sim, ClgIndex index)
{
    SimThreadState *thread = SIM_STATE(sim, SimThreadState, threads, index);
    thread->sampled_at = thread->now;
    CLG_MODEL_APPEND(sim->model, cpu_samples,
                     (ClgCpuSample){index, thread->now, thread->cpu_ns, thread->runnable_ns});
}

typedef enum { SLEEPING, RUNNING, RUNNABLE } State;

static void pass_time(Sim *sim, ClgTime until, State state)
{
    SimThreadState *thread = sim_current(sim);
    while (thread->now < until) {
        ClgTime step = MIN(until, thread->sampled_at + SAMPLE_PERIOD_NS) - thread->now;
        thread->now += step;
        thread->cpu_ns += state == RUNNING ? step : 0;
        thread->runnable_ns += state == RUNNABLE ? step : 0;
        if (thread->now == thread->sampled_at + SAMPLE_PERIOD_NS)
            sample_thread(sim, sim->thread);
    }
}

void sim_work(Sim *sim, ClgTime ns)
{
    pass_time(sim, sim_now(sim) + ns, RUNNING);
}

static SimThread add_thread(Sim *sim, ClgIndex context, ClgTime now)
{
    ClgIndex process = sim->model->contexts[context].process;
    ClgIndex index = sim->model->n_threads;
    CLG_MODEL_APPEND(sim->model, threads, (ClgThread){process, (int32_t)index, "thread", false});
    g_array_append_val(sim->threads, ((SimThreadState){.now = now, .context = context}));
    sample_thread(sim, index);
    return index + 1;
}

SimThread sim_thread(Sim *sim)
{
    return add_thread(sim, sim_current(sim)->context, sim_now(sim));
}

SimThread sim_switch(Sim *sim, SimThread next)
{
    SimThread previous = sim->thread + 1;
    sim->thread = next - 1;
    return previous;
}

void sim_join(Sim *sim, SimThread thread)
{
    pass_time(sim, SIM_STATE(sim, SimThreadState, threads, thread - 1)->now + SIM_WAKE_NS,
              SLEEPING);
}

void sim_process(Sim *sim, ClgTime begin_ns)
{
    int32_t rank = (int32_t)sim->model->n_processes;
    ClgIndex process =
        CLG_MODEL_APPEND(sim->model, processes,
                         (ClgProcess){100 + rank, 1, rank, 0, "host", "program", "boot",
                                      .begin_ns = begin_ns, .host_only = sim->driver.no_times});
    ClgIndex context = CLG_MODEL_APPEND(sim->model, contexts, (ClgContext){process});
    sim_switch(sim, add_thread(sim, context, begin_ns));
    sim_work(sim, STARTUP_NS);
}

Sim *sim_new(SimDriver driver)
{
    Sim *sim = g_new(Sim, 1);
    *sim = (Sim){
        driver,
        clg_model_new(),
        driver.noise_seed != 0 ? g_rand_new_with_seed(driver.noise_seed) : NULL,
        .last_build = CLG_NONE,
        .threads = g_array_new(FALSE, TRUE, sizeof(SimThreadState)),
        .devices = g_array_new(FALSE, TRUE, sizeof(SimDeviceState)),
        .queues = g_array_new(FALSE, TRUE, sizeof(SimQueueState)),
        .known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .used = g_hash_table_new(NULL, NULL),
        .compiled = g_hash_table_new(NULL, NULL),
        .setters = g_hash_table_new(NULL, NULL),
    };
    sim_process(sim, 0);
    return sim;
}

void sim_in_helper(Sim *sim, const char *function, uint32_t line)
{
    sim->helper = function;
    sim->helper_line = line;
}

bool sim_is_new(Sim *sim, char *key, ClgIndex next, ClgIndex *index)
{
    gpointer value = NULL;
    bool known = g_hash_table_lookup_extended(sim->known, key, NULL, &value);
    *index = known ? GPOINTER_TO_UINT(value) : next;
    g_hash_table_insert(sim->known, key, GUINT_TO_POINTER(*index));
    return !known;
}

static bool makes_object(ClgCallKind kind)
{
    return kind == CLG_CALL_ENQUEUE || kind == CLG_CALL_CREATE_USER_EVENT ||
           kind == CLG_CALL_CREATE_PROGRAM || kind == CLG_CALL_CREATE_KERNEL ||
           kind == CLG_CALL_CREATE_MEMORY || kind == CLG_CALL_CREATE_QUEUE ||
           kind == CLG_CALL_CREATE_CONTEXT;
}

static ClgIndex find_site(Sim *sim, uint32_t line, ClgSite site)
{
    ClgModel *model = sim->model;
    ClgIndex index = 0;
    char *key = g_strdup_printf("%s %u %u %u %d %d %d", site.function, sim->thread, line,
                                sim->helper_line, site.blocking, site.result, sim->leaks);
    if (!sim_is_new(sim, key, model->n_sites, &index))
        return index;
    bool in_helper = sim->helper_line != 0;
    ClgIndex first = CLG_MODEL_APPEND(
        model, frames,
        (ClgFrame){in_helper ? sim->helper : "main", "program.c", "program", .line = line});
    if (in_helper)
        CLG_MODEL_APPEND(model, frames,
                         (ClgFrame){"main", "program.c", "program", .line = sim->helper_line});
    site.thread = sim->thread;
    site.unreleased = sim->leaks && makes_object(site.kind);
    site.stack = CLG_MODEL_APPEND(model, stacks, (ClgStack){first, in_helper ? 2 : 1, first});
    return CLG_MODEL_APPEND(model, sites, site);
}

ClgIndex sim_add_call(Sim *sim, uint32_t line, ClgSite site, ClgIndex object, ClgTime ns)
{
    ClgCall call = {sim_now(sim), sim_now(sim) + ns, find_site(sim, line, site), object};
    sim_work(sim, ns);
    return CLG_MODEL_APPEND(sim->model, calls, call);
}

static void block_until(Sim *sim, uint32_t line, ClgIndex call, ClgTime done_ns)
{
    if (done_ns == CLG_NO_TIME) {
        ClgSite site = *clg_call_site(sim->model, call);
        site.result = CLG_NO_VALUE;
        sim->model->calls[call].site = find_site(sim, line, site);
        sim->model->calls[call].end_ns = CLG_NO_TIME;
        pass_time(sim, sim_now(sim) + 1000 * MS, SLEEPING);
    } else if (done_ns > sim->model->calls[call].begin_ns) {
        pass_time(sim, done_ns + sim_latency(sim, SIM_WAKE_NS),
                  sim->driver.spins ? RUNNING : SLEEPING);
        pass_time(sim, sim_now(sim) + sim->driver.core_wait_ns, RUNNABLE);
        sim->model->calls[call].end_ns = sim_now(sim);
    }
}

/* When the driver lets an enqueue go on, or 0 if at once. */
static ClgTime find_stall(Sim *sim, const SimCommand *request)
{
    const GArray *ends = SIM_STATE(sim, SimQueueState, queues, request->queue - 1)->ends;
    if (sim->driver.queue_depth > 0 && ends->len >= sim->driver.queue_depth)
        return g_array_index(ends, ClgTime, ends->len - sim->driver.queue_depth);
    ClgIndex device = sim->model->queues[request->queue - 1].device;
    bool stalls = sim->driver.first_use_blocks && request->writes != 0 &&
                  (sim->model->memories[request->writes - 1].flags & CL_MEM_USE_HOST_PTR) &&
                  !g_hash_table_contains(sim->used, GUINT_TO_POINTER(request->writes));
    return stalls ? SIM_STATE(sim, SimDeviceState, devices, device)->busy_until : 0;
}

static void submit_event(Sim *sim, SimEvent event, ClgTime at_ns)
{
    ClgIndex command = clg_call_command(sim->model, event - 1);
    if (command != CLG_NONE)
        sim_submit(sim, clg_command_shape(sim->model, command)->queue, at_ns);
}

SimEvent sim_enqueue(Sim *sim, uint32_t line, SimCommand command)
{
    static const char *const functions[CLG_COMMAND_OTHER + 1] = {
        "clEnqueueNDRangeKernel", "clEnqueueReadBuffer", "clEnqueueWriteBuffer"};
    const char *function = functions[command.kind] ? functions[command.kind] : "clEnqueueOther";
    ClgModel *model = sim->model;
    ClgTime begin = sim_now(sim);
    ClgIndex index = sim_add_command(sim, &command);
    ClgIndex call =
        sim_add_call(sim, line, (ClgSite){.kind = CLG_CALL_ENQUEUE, function, command.blocking},
                     index, SIM_ENQUEUE_NS);
    if (command.after != 0) {
        CLG_MODEL_APPEND(model, links, (ClgLink){call, command.after - 1});
        submit_event(sim, command.after, begin);
    }
    ClgTime stall = find_stall(sim, &command);
    block_until(sim, line, call, stall);
    g_array_append_val(SIM_STATE(sim, SimQueueState, queues, command.queue - 1)->pending,
                       ((SimPending){index, command, CLG_NO_TIME}));
    bool blocks = command.blocking || (sim->driver.reads_block && command.kind == CLG_COMMAND_READ);
    if (blocks || !sim->driver.lazy)
        sim_submit(sim, command.queue - 1, MAX(begin, stall));
    if (blocks)
        block_until(sim, line, call, model->commands[index].end_ns);
    return call + 1;
}

void sim_flush(Sim *sim, uint32_t line, SimQueue queue)
{
    sim_submit(sim, queue - 1, sim_now(sim));
    sim_add_call(sim, line, (ClgSite){.kind = CLG_CALL_FLUSH, "clFlush"}, queue - 1,
                 SIM_QUICK_CALL_NS);
}

void sim_finish(Sim *sim, uint32_t line, SimQueue queue)
{
    sim_submit(sim, queue - 1, sim_now(sim));
    ClgIndex call = sim_add_call(sim, line, (ClgSite){.kind = CLG_CALL_FINISH, "clFinish", true},
                                 queue - 1, SIM_QUICK_CALL_NS);
    const SimQueueState *state = SIM_STATE(sim, SimQueueState, queues, queue - 1);
    block_until(sim, line, call, state->pending->len > 0 ? CLG_NO_TIME : state->busy_until);
}

static ClgIndex add_event_call(Sim *sim, uint32_t line, ClgSite site, ClgIndex object,
                               SimEvent event)
{
    submit_event(sim, event, sim_now(sim));
    ClgIndex call = sim_add_call(sim, line, site, object, SIM_QUICK_CALL_NS);
    CLG_MODEL_APPEND(sim->model, links, (ClgLink){call, event - 1});
    return call;
}

void sim_wait(Sim *sim, uint32_t line, SimEvent event)
{
    ClgSite site = {.kind = CLG_CALL_WAIT_EVENTS, "clWaitForEvents", true};
    ClgIndex call = add_event_call(sim, line, site, CLG_NONE, event);
    block_until(sim, line, call, sim_event_time(sim, event));
}

void sim_poll(Sim *sim, uint32_t line, SimEvent event, ClgTime interval_ns)
{
    ClgIndex index =
        add_event_call(sim, line, (ClgSite){.kind = CLG_CALL_POLL, "clGetEventInfo"}, 1, event);
    ClgTime done_ns = sim_event_time(sim, event);
    pass_time(sim, done_ns != CLG_NO_TIME ? done_ns + interval_ns / 2 : sim_now(sim) + 1000 * MS,
              interval_ns < 50 * US ? RUNNING : SLEEPING);
    ClgCall *call = &sim->model->calls[index];
    call->end_ns = sim_now(sim);
    call->object += (ClgIndex)((call->end_ns - call->begin_ns) / interval_ns);
}

SimEvent sim_user_event(Sim *sim, uint32_t line)
{
    ClgSite site = {.kind = CLG_CALL_CREATE_USER_EVENT, "clCreateUserEvent"};
    return 1 + sim_add_call(sim, line, site, CLG_NONE, SIM_QUICK_CALL_NS);
}

void sim_set_event(Sim *sim, uint32_t line, SimEvent event)
{
    ClgSite site = {.kind = CLG_CALL_SET_USER_EVENT, "clSetUserEventStatus"};
    ClgIndex call = add_event_call(sim, line, site, 0, event);
    g_hash_table_insert(sim->setters, GUINT_TO_POINTER(event), GUINT_TO_POINTER(call + 1));
    for (ClgIndex queue = 0; queue < sim->model->n_queues; queue++)
        sim_schedule(sim, queue);
}

static void end_processes(Sim *sim)
{
    ClgModel *model = sim->model;
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        const SimThreadState *thread = SIM_STATE(sim, SimThreadState, threads, i);
        ClgProcess *process = &model->processes[model->threads[i].process];
        process->end_ns = MAX(process->end_ns, thread->now + TEARDOWN_NS);
        if (thread->sampled_at < thread->now)
            sample_thread(sim, i);
    }
    for (ClgIndex i = 0; i < model->n_queues; i++) {
        SimQueueState *queue = SIM_STATE(sim, SimQueueState, queues, i);
        ClgProcess *process = &model->processes[model->queues[i].process];
        process->end_ns = MAX(process->end_ns, queue->busy_until);
        g_array_unref(queue->pending);
        g_array_unref(queue->ends);
    }
    for (ClgIndex i = 0; i < model->n_processes; i++)
        model->end_ns = MAX(model->end_ns, model->processes[i].end_ns);
}

ClgModel *sim_end(Sim *sim)
{
    ClgModel *model = sim->model;
    end_processes(sim);
    sim_complete_model(sim);
    clg_choose_blame(model);
    g_clear_pointer(&sim->noise, g_rand_free);
    g_array_unref(sim->threads);
    g_array_unref(sim->devices);
    g_array_unref(sim->queues);
    g_hash_table_unref(sim->known);
    g_hash_table_unref(sim->used);
    g_hash_table_unref(sim->compiled);
    g_hash_table_unref(sim->setters);
    g_free(sim);
    return model;
}
