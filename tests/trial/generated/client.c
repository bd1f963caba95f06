/* trial-generated SEED: runs a program of tests/analysis/safety on the fake driver, in still time.
 *
 * That driver carries out every command as early as it can, so a race does not show in the data.
 * At the end the generator's verdict is taken on the calls that the driver has received. If some
 * schedule would give another result, HARM_NS pass, which a trial then reports as its loss. */
#include "tests/trial/generated/calls.h"
#include "tests/trial/generated/received.h"
#include "tests/trial/simulated-time.h"

#include <fcntl.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/mman.h>

#define HARM_NS 4000000000
enum { LAST_STEP = 17 };

static Program *program;
static int log_file;

/* Each step of a program gets a line of source, which is blamed if calls.c counts as a library. The
 * store keeps the compiler from merging the functions, and their frames on the stack. */
static volatile int last_step;
#define STEP(number)                                                                               \
    static void step_##number(const Operation *op)                                                 \
    {                                                                                              \
        calls_make(op);                                                                            \
        last_step = number;                                                                        \
    }
STEP(1)
STEP(2)
STEP(3)
STEP(4)
STEP(5)
STEP(6)
STEP(7)
STEP(8)
STEP(9)
STEP(10)
STEP(11)
STEP(12)
STEP(13)
STEP(14)
STEP(15)
STEP(16)
STEP(17)

static void perform(const Operation *op)
{
    static void (*const steps[LAST_STEP])(const Operation *) = {
        step_1,  step_2,  step_3,  step_4,  step_5,  step_6,  step_7,  step_8, step_9,
        step_10, step_11, step_12, step_13, step_14, step_15, step_16, step_17};
    dprintf(log_file, OPERATION_MARK, (int)(op - program->operations));
    steps[MIN((op->line + 4) / 10, LAST_STEP) - 1](op);
}

static struct {
    sem_t has_work;
    sem_t is_done;
    const Operation *op;
} second_thread;

static void *run_second_thread(void *unused)
{
    while (sem_wait(&second_thread.has_work) == 0) {
        perform(second_thread.op);
        sem_post(&second_thread.is_done);
    }
    return unused;
}

static void hand_over(const Operation *op)
{
    if (second_thread.op == NULL)
        g_thread_new("second", run_second_thread, NULL);
    second_thread.op = op;
    sem_post(&second_thread.has_work);
    sem_wait(&second_thread.is_done);
}

static void append(Operation op)
{
    program->operations[program->n_operations++] = op;
}

/* The host ends by looking at all memory. The fake driver has no command buffers. */
static void adapt_program(void)
{
    for (Operation *op = program->operations; op < program->operations + program->n_operations;
         op++)
        op->hidden = op->hidden.memory == PENDING ? (Place){0} : op->hidden;
    Operation look = {OP_HOST, 900, .to = {STATE, 0, N_PIECES}, .updates = true};
    for (int memory = IN_PLACE; memory < FIRST_MAPPING; memory++) {
        look.from = (Place){memory, 0, N_PIECES};
        append(look);
    }
    for (int memory = FIRST_BUFFER; memory <= IN_PLACE; memory++) {
        append((Operation){OP_COMMAND, 10 * (LAST_STEP - (uint32_t)memory + 1),
                           .from = {memory, 0, N_PIECES}, .to = look.from,
                           .command = CLG_COMMAND_READ, .blocking = true});
        append(look);
    }
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    program = program_generate((guint32)strtoul(argv[1], NULL, 10));
    adapt_program();
    log_file = memfd_create("log", 0);
    fcntl(log_file, F_SETFL, O_APPEND);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", log_file);
    g_setenv("FAKE_ICD_LOG", path, TRUE);
    calls_begin(program);
    for (const Operation *op = program->operations;
         op < program->operations + program->n_operations; op++)
        (op->thread == 0 ? perform : hand_over)(op);
    printf("%016" G_GINT64_MODIFIER "x\n", calls_result());
    g_autofree char *log = NULL;
    g_assert_true(g_file_get_contents(path, &log, NULL, NULL));
    if (!received_keeps_result(program, log, handles))
        pass_time(HARM_NS);
    return 0;
}
