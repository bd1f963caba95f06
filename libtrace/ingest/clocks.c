/* One line serves a device whose clock is steady. A clock that steps or wanders gets a new line
 * wherever the last stops fitting. Readings that fit no line with their neighbours are set aside,
 * and never mended. */
#include "libtrace/ingest/clocks.h"

#include "libtrace/ingest/clock-fit.h"
#include "libtrace/model/tasks.h"

#include <stdlib.h>

enum {
    NEIGHBOURS = 2,
    LARGEST_RESOLUTION_NS = 1000000,
    /* A process that was killed along with ingest is known only up to its last call. */
    END_SLACK_NS = 1000000,
    /* More trouble than one in so many commands suggests that QUEUED is not stamped in the call. */
    COMMANDS_PER_TROUBLE = 16,
};

/* The commands of one device that have readings. */
typedef struct {
    ClgIndex *commands;
    uint32_t n_commands;
} Timed;

/* A way to align one device's commands. */
typedef struct {
    ClgBrackets brackets;
    GArray *kept;    /* ClgIndex */
    GArray *outcast; /* ClgIndex */
    GArray *lengths; /* uint32_t: how many of `kept` each line serves */
} Plan;

static void clear_plan(Plan *plan)
{
    g_clear_pointer(&plan->kept, g_array_unref);
    g_clear_pointer(&plan->outcast, g_array_unref);
    g_clear_pointer(&plan->lengths, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, clear_plan)

static bool credible(int64_t reading)
{
    return reading >= CLG_SMALLEST_READING && reading <= CLG_LARGEST_READING;
}

static void keep_readings(ClgModel *model, ClgIndex index)
{
    const ClgCommand *command = &model->commands[index];
    ClgRejectedTimes readings = {index, command->queued_ns, command->submit_ns, command->start_ns,
                                 command->end_ns};
    CLG_MODEL_APPEND(model, rejected_times, readings);
}

static void drop_times(ClgCommand *command)
{
    command->queued_ns = command->submit_ns = command->start_ns = command->end_ns = CLG_NO_TIME;
    command->state = CLG_STATE_BAD_TIMES;
}

/* Drops the readings that contradict the command's others. Returns whether START and END stand. */
static bool check_order(ClgModel *model, ClgIndex index)
{
    ClgCommand *command = &model->commands[index];
    bool ran = credible(command->start_ns) && credible(command->end_ns) &&
               command->start_ns <= command->end_ns;
    bool queued = credible(command->queued_ns) && command->queued_ns <= command->start_ns;
    bool submitted = queued && command->submit_ns >= command->queued_ns &&
                     command->submit_ns <= command->start_ns;
    if (ran && submitted)
        return true;
    keep_readings(model, index);
    command->submit_ns = CLG_NO_TIME;
    if (!queued)
        command->queued_ns = CLG_NO_TIME;
    if (!ran)
        drop_times(command);
    return ran;
}

static bool fits_a_neighbour(const ClgBrackets *brackets, const ClgIndex *commands, uint32_t count,
                             uint32_t at)
{
    if (count <= NEIGHBOURS)
        return clg_clock_fit(brackets, &commands[at], 1, NULL);
    for (uint32_t other = at - MIN(at, NEIGHBOURS); other < count && other <= at + NEIGHBOURS;
         other++) {
        if (other != at &&
            clg_clock_fit(brackets, (const ClgIndex[]){commands[at], commands[other]}, 2, NULL))
            return true;
    }
    return false;
}

/* At least 1, as each of the commands fits by itself. */
static uint32_t longest_fit(const ClgBrackets *brackets, const ClgIndex *commands, uint32_t count)
{
    uint32_t fits = 1;
    uint32_t too_many = count + 1;
    while (fits + 1 < too_many) {
        uint32_t tried = too_many > count ? MIN(fits * 4, count) : fits + (too_many - fits) / 2;
        *(clg_clock_fit(brackets, commands, tried, NULL) ? &fits : &too_many) = tried;
    }
    return fits;
}

static Plan make_plan(ClgBrackets brackets, const Timed *timed)
{
    const ClgIndex *commands = timed->commands;
    Plan plan = {brackets, g_array_new(FALSE, FALSE, sizeof(ClgIndex)),
                 g_array_new(FALSE, FALSE, sizeof(ClgIndex)),
                 g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    for (uint32_t at = 0; at < timed->n_commands; at++) {
        bool fits = fits_a_neighbour(&brackets, commands, timed->n_commands, at);
        g_array_append_val(fits ? plan.kept : plan.outcast, commands[at]);
    }
    for (uint32_t at = 0; at < plan.kept->len;) {
        uint32_t length =
            longest_fit(&brackets, &g_array_index(plan.kept, ClgIndex, at), plan.kept->len - at);
        g_array_append_val(plan.lengths, length);
        at += length;
    }
    return plan;
}

static uint32_t trouble_of(const Plan *plan)
{
    return plan->outcast->len + plan->lengths->len;
}

static void reject(ClgModel *model, ClgIndex index)
{
    /* check_order has kept the readings of a command that lost its SUBMIT. */
    if (model->commands[index].submit_ns != CLG_NO_TIME)
        keep_readings(model, index);
    drop_times(&model->commands[index]);
}

typedef struct {
    ClgModel *model;
    const ClgBrackets *brackets;
    const ClgIndex *commands;
    ClgClock clock;
} Conversion;

static void convert_some(ClgShare share)
{
    const Conversion *job = share.data;
    for (const ClgIndex *index = job->commands + share.first; index < job->commands + share.past;
         index++) {
        ClgCommand *command = &job->model->commands[*index];
        ClgTime over_ns = MIN(job->brackets->covered_ns[*index], job->brackets->process_end_ns);
        ClgTime *times[] = {&command->queued_ns, &command->submit_ns, &command->start_ns,
                            &command->end_ns};
        for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
            ClgTime converted_ns = clg_clock_convert(&job->clock, *times[i]);
            *times[i] = MIN(over_ns, converted_ns);
        }
    }
}

static bool convert(ClgModel *model, ClgIndex device, const ClgBrackets *brackets,
                    const ClgIndex *commands, uint32_t count)
{
    ClgClock clock = {.device = device, .first_command = commands[0]};
    if (!clg_clock_fit(brackets, commands, count, &clock))
        return false;
    CLG_MODEL_APPEND(model, clocks, clock);
    model->devices[device].clock_error_ns =
        MAX(model->devices[device].clock_error_ns, clock.error_ns);
    clg_work_in_shares(count, convert_some, &(Conversion){model, brackets, commands, clock});
    return true;
}

static void align_unsteady_device(ClgModel *model, ClgIndex device, ClgBrackets brackets,
                                  const Timed *timed)
{
    g_auto(Plan) strict = make_plan(brackets, timed);
    g_auto(Plan) loose = {0};
    const Plan *plan = &strict;
    if (trouble_of(&strict) > 2 + timed->n_commands / COMMANDS_PER_TROUBLE) {
        brackets.queued_in_call = false;
        loose = make_plan(brackets, timed);
        if (trouble_of(&loose) < trouble_of(&strict) / 2)
            plan = &loose;
    }
    for (guint i = 0; i < plan->outcast->len; i++)
        reject(model, g_array_index(plan->outcast, ClgIndex, i));
    for (guint line = 0, at = 0; line < plan->lengths->len; line++) {
        const ClgIndex *commands = &g_array_index(plan->kept, ClgIndex, at);
        uint32_t length = g_array_index(plan->lengths, uint32_t, line);
        bool converted = convert(model, device, &plan->brackets, commands, length);
        for (uint32_t i = 0; !converted && i < length; i++)
            reject(model, commands[i]);
        at += length;
    }
}

static bool align_steady_device(ClgModel *model, ClgIndex device, ClgBrackets brackets,
                                const Timed *timed)
{
    if (convert(model, device, &brackets, timed->commands, timed->n_commands))
        return true;
    brackets.end_slack_ns = brackets.resolution_ns;
    return convert(model, device, &brackets, timed->commands, timed->n_commands);
}

/* The presumed ends in `brackets` stand only if one line fits them and every other reading. */
static void align_device(ClgModel *model, ClgIndex device, ClgBrackets brackets,
                         const ClgTime *proven_ns, const Timed *timed)
{
    if (brackets.covered_ns != proven_ns && align_steady_device(model, device, brackets, timed))
        return;
    brackets.covered_ns = proven_ns;
    if (align_steady_device(model, device, brackets, timed))
        return;
    brackets.end_slack_ns = brackets.resolution_ns;
    align_unsteady_device(model, device, brackets, timed);
}

static int compare_rejected(const void *first, const void *second)
{
    const ClgRejectedTimes *a = first;
    const ClgRejectedTimes *b = second;
    return (a->command > b->command) - (a->command < b->command);
}

void clg_align_clocks(ClgModel *model, ClgEndBounds ends, const uint32_t *timer_resolutions_ns)
{
    g_autofree Timed *of_device = g_new0(Timed, model->n_devices + 1);
    for (ClgIndex index = 0; index < model->n_commands; index++) {
        Timed *timed = &of_device[model->queues[clg_command_shape(model, index)->queue].device];
        if (model->commands[index].state == CLG_STATE_COMPLETE && check_order(model, index))
            CLG_MODEL_APPEND(timed, commands, index);
    }
    for (ClgIndex device = 0; device < model->n_devices; device++) {
        const ClgProcess *process = &model->processes[model->devices[device].process];
        ClgBrackets brackets = {
            .model = model,
            .covered_ns = ends.presumed_ns,
            .process_end_ns = process->ran_on ? CLG_MAX_TIME : process->end_ns + END_SLACK_NS,
            .host_origin_ns = process->monotonic_origin_ns,
            /* Oclgrind cuts a reading to its resolution, and then rounds it as a double. */
            .resolution_ns = (int64_t)2 * MIN(timer_resolutions_ns[device], LARGEST_RESOLUTION_NS),
            .queued_in_call = true,
        };
        if (of_device[device].n_commands > 0)
            align_device(model, device, brackets, ends.proven_ns, &of_device[device]);
        g_free(of_device[device].commands);
    }
    if (model->n_rejected_times > 0)
        qsort(model->rejected_times, model->n_rejected_times, sizeof *model->rejected_times,
              compare_rejected);
}
