#include "tests/store/sample-model.h"

#include "libtrace/store/arrays.h"

enum { N_KERNELS = 8, ENQUEUE_SITE = 0, WAIT_SITE = 1, START_UP_NS = 100000000 };

#define TEXT(text) clg_model_intern(model, text)

static ClgIndex add_site(ClgModel *model, ClgCallKind kind, const char *function, int32_t result)
{
    ClgIndex frame =
        CLG_MODEL_APPEND(model, frames,
                         (ClgFrame){TEXT("step"), TEXT("solver.c"), TEXT("solver"), 10 + kind,
                                    0x1a2b, TEXT("Solver::step"), CLG_OWNER_PROGRAM});
    CLG_MODEL_APPEND(
        model, frames,
        (ClgFrame){.module = TEXT("libc.so.6"), .offset = 0x2724a, .owner = CLG_OWNER_RUNTIME});
    ClgIndex stack = CLG_MODEL_APPEND(model, stacks, (ClgStack){frame, 2, frame});
    bool blocking = kind == CLG_CALL_WAIT_EVENTS || kind == CLG_CALL_FINISH;
    return CLG_MODEL_APPEND(
        model, sites,
        (ClgSite){0, stack, kind, TEXT(function), blocking, result, .unreleased = false});
}

static ClgIndex add_call(ClgModel *model, ClgIndex site, ClgIndex object, ClgTime duration_ns)
{
    ClgTime begin_ns = model->end_ns + 300;
    model->processes[0].end_ns = model->end_ns = begin_ns + duration_ns;
    return CLG_MODEL_APPEND(model, calls, (ClgCall){begin_ns, model->end_ns, site, object});
}

static ClgCommand *add_command(ClgModel *model, ClgIndex shape, ClgCommandState state)
{
    ClgIndex call = add_call(model, ENQUEUE_SITE, model->n_commands, 2500);
    ClgIndex index =
        CLG_MODEL_APPEND(model, commands,
                         (ClgCommand){CLG_NO_TIME, CLG_NO_TIME, CLG_NO_TIME, CLG_NO_TIME, call,
                                      shape, 0, .state = (uint8_t)state});
    return &model->commands[index];
}

static void add_objects(ClgModel *model, uint32_t seed)
{
    CLG_MODEL_APPEND(model, processes,
                     (ClgProcess){.pid = 100 + (int32_t)seed,
                                  .parent_pid = 99,
                                  .rank = CLG_NO_VALUE,
                                  .host = TEXT("node"),
                                  .command_line = TEXT("./solver"),
                                  .boot_id = TEXT("boot"),
                                  .monotonic_origin_ns = 5000000000 + seed * 1000LL,
                                  .realtime_origin_ns = 1700000000000000000 + seed * 1000LL});
    CLG_MODEL_APPEND(model, threads, (ClgThread){0, 100, TEXT("solver"), false});
    CLG_MODEL_APPEND(model, devices,
                     (ClgDevice){0, CLG_DEVICE_GPU, TEXT("chip"), TEXT("maker"), TEXT("1.0"), 8,
                                 900, 1 << 30, true});
    CLG_MODEL_APPEND(model, contexts, (ClgContext){0});
    CLG_MODEL_APPEND(model, queues, (ClgQueue){0, 0, 0, false, true});
    CLG_MODEL_APPEND(
        model, memories,
        (ClgMemory){0, CLG_MEMORY_BUFFER, 9, 4096, 0x7f0000001000, .parent = CLG_NONE});
    CLG_MODEL_APPEND(model, uses, (ClgUse){0, CLG_ACCESS_READ | CLG_ACCESS_WRITE});
    CLG_MODEL_APPEND(model, use_sets, (ClgUseSet){0, 1});
    for (int kernel = 0; kernel < N_KERNELS; kernel++) {
        g_autofree char *name = g_strdup_printf("stage%d", kernel);
        CLG_MODEL_APPEND(model, shapes,
                         (ClgShape){.type = TEXT("CL_COMMAND_NDRANGE_KERNEL"),
                                    .build = CLG_NONE,
                                    .name = TEXT(name),
                                    .bytes = -1,
                                    .dimensions = kernel == 0 ? 1 : 2,
                                    .global = {1024, kernel == 0 ? 0 : 768},
                                    .local = {kernel == 0 ? 0 : 16, kernel == 0 ? 0 : 8}});
    }
    add_site(model, CLG_CALL_ENQUEUE, "clEnqueueNDRangeKernel", 0);
    add_site(model, CLG_CALL_WAIT_EVENTS, "clWaitForEvents", 0);
}

ClgModel *clg_sample_loop(uint32_t n_commands, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    ClgModel *model = clg_model_new();
    add_objects(model, seed);
    model->processes[0].end_ns = model->end_ns = START_UP_NS;
    for (uint32_t i = 0; i < n_commands; i++) {
        ClgCommand *command = add_command(model, i % N_KERNELS, CLG_STATE_COMPLETE);
        command->queued_ns = model->end_ns - 1000;
        command->submit_ns = command->queued_ns + g_rand_int_range(random, 200, 900);
        command->start_ns = command->submit_ns + g_rand_int_range(random, 3000, 9000);
        command->end_ns = command->start_ns + g_rand_int_range(random, 1000, 20000);
        ClgIndex wait =
            add_call(model, WAIT_SITE, CLG_NONE, command->end_ns + 5000 - model->end_ns);
        CLG_MODEL_APPEND(model, links, (ClgLink){wait, command->call});
    }
    return model;
}

static void add_commands_in_every_state(ClgModel *model)
{
    ClgIndex read = CLG_MODEL_APPEND(model, shapes,
                                     (ClgShape){.kind = CLG_COMMAND_READ,
                                                .type = TEXT("CL_COMMAND_READ_BUFFER"),
                                                .bytes = 4096,
                                                .build = CLG_NONE});
    ClgCommand *command = add_command(model, read, CLG_STATE_COMPLETE);
    command->start_ns = model->end_ns - 1024;
    command->end_ns = model->end_ns;
    CLG_MODEL_APPEND(model, links, (ClgLink){command->call, 0});
    CLG_MODEL_APPEND(model, transfers,
                     (ClgTransfer){0x7f0000002000, 4096, 64, model->n_commands - 1, 2, 1,
                                   CLG_HOST_MEMORY_PINNED});

    add_command(model, 0, CLG_STATE_UNTIMED)->use_set = CLG_NONE;
    add_command(model, 0, CLG_STATE_BAD_TIMES);
    CLG_MODEL_APPEND(model, rejected_times, (ClgRejectedTimes){model->n_commands - 1, 0, 1, 3, 2});

    ClgIndex event = add_call(
        model, add_site(model, CLG_CALL_CREATE_USER_EVENT, "clCreateUserEvent", 0), CLG_NONE, 100);
    command = add_command(model, 1, CLG_STATE_FAILED);
    command->error = -14;
    CLG_MODEL_APPEND(model, links, (ClgLink){command->call, event});
    ClgIndex set = add_call(
        model, add_site(model, CLG_CALL_SET_USER_EVENT, "clSetUserEventStatus", 0), 5, 100);
    CLG_MODEL_APPEND(model, links, (ClgLink){set, event});

    ClgIndex poll = add_call(model, add_site(model, CLG_CALL_POLL, "clGetEventInfo", 0), 77, 9000);
    command = add_command(model, 1, CLG_STATE_UNFINISHED);
    CLG_MODEL_APPEND(model, links, (ClgLink){poll, command->call});
}

ClgModel *clg_sample_everything(uint32_t seed)
{
    ClgModel *model = clg_sample_loop(16, seed);
    add_commands_in_every_state(model);
    add_call(model, add_site(model, CLG_CALL_ENQUEUE, "clEnqueueTask", -48), CLG_NONE, 100);
    add_call(model, add_site(model, CLG_CALL_CREATE_MEMORY, "clCreateSubBuffer", 0), 1, 100);
    ClgIndex build =
        add_call(model, add_site(model, CLG_CALL_BUILD, "clBuildProgram", 0), 0x7fffffff, 100);
    CLG_MODEL_APPEND(model, build_logs, (ClgBuildLog){build, TEXT("warning: unused")});
    CLG_MODEL_APPEND(model, trials,
                     (ClgTrial){TEXT("rebuild-in-loop"),
                                model->calls[build].site,
                                TEXT("Build it once."),
                                TEXT("No difference was seen."),
                                CLG_TRIAL_NO_GAIN,
                                CLG_RESULTS_UNCHECKED,
                                5,
                                {900, -10, -30, 20},
                                {5000, 40, -70, 90}});
    model->shapes[0].build =
        CLG_MODEL_APPEND(model, builds, (ClgBuild){0, 0, TEXT("clBuildProgram"), TEXT("-DA=1")});
    CLG_MODEL_APPEND(model, offered_devices,
                     (ClgOfferedDevice){0, CLG_DEVICE_CPU, TEXT("Spare"), TEXT("Sample"), 2});
    CLG_MODEL_APPEND(model, examinations,
                     (ClgExamination){0, TEXT("stage0"), 9000, TEXT("It moves little."), NULL, 64});
    CLG_MODEL_APPEND(
        model, kernel_lines,
        (ClgKernelLine){0, NULL, 3, TEXT("a[i] += 1;"), 900, {640, 1, 64, 64, 2, 3, 4, 256, 512}});
    CLG_MODEL_APPEND(
        model, kernel_leads,
        (ClgKernelLead){TEXT("repeated-access"), 0, 0, 400, TEXT("It repeats."), TEXT("Keep it.")});
    CLG_MODEL_APPEND(model, size_timings, (ClgSizeTiming){0, {64}, 8000});
    CLG_MODEL_APPEND(model, kernels, (ClgKernel){build, TEXT("stage0")});
    add_call(model, add_site(model, CLG_CALL_CREATE_KERNEL, "clCreateKernel", 0), 0, 100);
    model->sites[model->n_sites - 1].unreleased = true;
    CLG_MODEL_APPEND(model, stops, (ClgStop){0, 1000, 2000, false});
    add_call(model, add_site(model, CLG_CALL_RELEASE_CONTEXT, "clReleaseContext", 0), 0, 100);
    add_command(model, N_KERNELS, CLG_STATE_UNTIMED);
    CLG_MODEL_APPEND(model, transfers,
                     (ClgTransfer){0x7f0000003000, 8000, -1, .command = model->n_commands - 1});
    ClgIndex stuck =
        add_call(model, add_site(model, CLG_CALL_FINISH, "clFinish", CLG_NO_VALUE), 0, 9);
    model->calls[stuck].end_ns = CLG_NO_TIME;

    model->processes[0].exit_status = 137;
    model->processes[0].rank = (int32_t)seed;
    model->processes[0].lost_calls = 3;
    model->processes[0].stop_reason = TEXT("the disk was full");
    model->shapes[1].name = TEXT("=cmd|\"<b>\033[31mé\n");
    model->shapes[1].local_args = TEXT("1024,256");
    model->shapes[1].local_bytes = 1280;
    model->shapes[1].reach = CLG_REACH_DEVICE;
    model->shapes[1].preferred_multiple = 32;
    CLG_MODEL_APPEND(model, threads, (ClgThread){0, 101, TEXT(""), true});
    CLG_MODEL_APPEND(model, cpu_samples, (ClgCpuSample){0, 0, 0, 0});
    CLG_MODEL_APPEND(model, cpu_samples, (ClgCpuSample){0, model->end_ns, 50000, CLG_NO_TIME});
    CLG_MODEL_APPEND(model, host_samples,
                     (ClgHostSample){0, 1000, 0, 0, CLG_THREAD_SLEEPING, true});
    CLG_MODEL_APPEND(model, host_samples,
                     (ClgHostSample){1000, 3000, 0, CLG_NONE, CLG_THREAD_IO, false});
    CLG_MODEL_APPEND(model, ranges,
                     (ClgNamedRange){0, 3000, 0, 0, CLG_RANGE_PUSHED, TEXT("load"), NULL});
    CLG_MODEL_APPEND(model, clocks, (ClgClock){0, 0, 1700000000000000001, START_UP_NS, 0, 900});
    CLG_MODEL_APPEND(model, clocks, (ClgClock){0, 8, 7000000001, 0, 100000, 900});
    CLG_MODEL_APPEND(model, memories,
                     (ClgMemory){0, CLG_MEMORY_SUB_BUFFER, 4, 64, 0, 0, .origin = 128});
    CLG_MODEL_APPEND(model, memories,
                     (ClgMemory){0, CLG_MEMORY_SVM, 1, 64, 0xffff800000000000, .parent = CLG_NONE});
    CLG_MODEL_APPEND(model, stacks, (ClgStack){model->n_frames, 0, CLG_NONE});
    CLG_MODEL_APPEND(model, notes, (ClgNote){CLG_NONE, TEXT("sample"), TEXT("made up")});
    return model;
}

/* Also notices a field that arrays.c lacks, as a hole too large to be padding. */
static void assert_same_elements(const ClgStoredArray *table, const ClgModel *a, const ClgModel *b)
{
    for (ClgIndex index = 0; index < clg_model_count(a, table->count_offset); index++) {
        const char *first = clg_stored_array_element(table, a, index);
        const char *second = clg_stored_array_element(table, b, index);
        size_t end = 0;
        for (const ClgField *field = table->fields; field < table->fields + table->n_fields;
             field++) {
            bool wide = field->type == CLG_FIELD_INT64 || field->type == CLG_FIELD_TIME ||
                        field->type == CLG_FIELD_TEXT;
            size_t size = wide ? 8 : field->type == CLG_FIELD_BOOL ? 1 : 4;
            g_assert_cmpuint(field->offset - end, <, size);
            end = field->offset + size;
            if (field->type == CLG_FIELD_TEXT)
                g_assert_cmpstr(CLG_MEMBER(char *, first, field->offset), ==,
                                CLG_MEMBER(char *, second, field->offset));
            else
                g_assert_true(memcmp(first + field->offset, second + field->offset, size) == 0);
        }
        g_assert_cmpuint(table->element_size - end, <, 8);
    }
}

void clg_assert_same_models(const ClgModel *a, const ClgModel *b)
{
#define ASSERT_SAME_COUNT(Type, name) g_assert_cmpuint(a->n_##name, ==, b->n_##name);
    CLG_MODEL_ARRAYS(ASSERT_SAME_COUNT)
#undef ASSERT_SAME_COUNT
    g_assert_cmpint(a->end_ns, ==, b->end_ns);
    for (const ClgStoredArray *table = clg_stored_arrays; table->name != NULL; table++)
        assert_same_elements(table, a, b);
    for (ClgIndex i = 0; i < a->n_calls; i++)
        g_assert_true(memcmp(&a->calls[i], &b->calls[i], sizeof(ClgCall)) == 0);
    for (ClgIndex i = 0; i < a->n_links; i++)
        g_assert_true(memcmp(&a->links[i], &b->links[i], sizeof(ClgLink)) == 0);
    for (ClgIndex i = 0; i < a->n_transfers; i++)
        g_assert_true(memcmp(&a->transfers[i], &b->transfers[i],
                             offsetof(ClgTransfer, host_memory) + 1) == 0);
    size_t unpadded = offsetof(ClgCommand, state) + 1;
    for (ClgIndex i = 0; i < a->n_commands; i++)
        g_assert_true(memcmp(&a->commands[i], &b->commands[i], unpadded) == 0);
}
