#include "libtrace/trial/checks/alarm.h"

#include "libtrace/trial/calls/call.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <unwind.h>

/* The program may have been interrupted with a lock that noting its stack needs. */
enum { PATIENCE_S = 2 };

static _Noreturn void end_run(void)
{
    /* In a namespace of the program's own, the session's number may be 0 or 1, which mean more. */
    pid_t session = getsid(0);
    kill(session > 1 ? -session : 0, SIGKILL);
    raise(SIGKILL);
    __builtin_unreachable();
}

static void sound(ClgAlarm reason, uint64_t site)
{
    if (!atomic_compare_exchange_strong(&clg_plan->found.alarm, &(ClgAlarm){CLG_ALARM_NONE},
                                        reason)) {
        sleep(PATIENCE_S); /* Another thread is noting its stack. */
        end_run();
    }
    clg_plan->found.alarm_site = site;
}

void clg_alarm_at_site(ClgAlarm alarm, uint64_t site)
{
    sound(alarm, site);
    end_run();
}

static void add_frame(const char *path, uint64_t offset, const char *script_function)
{
    ClgRunFindings *found = &clg_plan->found;
    if (path == NULL || found->n_touch_frames == CLG_MOST_TOUCH_FRAMES)
        return;
    ClgTouchFrame *frame = &found->touch[found->n_touch_frames];
    frame->offset = offset;
    snprintf(frame->path, sizeof frame->path, "%s", path);
    snprintf(frame->script_function, sizeof frame->script_function, "%s", script_function);
    found->n_touch_frames++;
}

/* The walk ends at an interpreter, whose script takes its place. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *interpreter)
{
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    if (address == 0 || _Unwind_GetRegionStart(context) == 0)
        return _URC_END_OF_STACK;
    ClgCodeOffset code = clg_module_locate(address + (interrupted != 0));
    if (code.module == NULL || code.module->is_ours)
        return _URC_NO_REASON;
    if (code.module->key != *(const uint64_t *)interpreter) {
        add_frame(code.module->path, code.offset, "");
        return _URC_NO_REASON;
    }
    ClgScriptLine lines[CLG_MAX_SCRIPT_FRAMES];
    uint32_t count = clg_python_lines(lines);
    for (uint32_t i = 0; i < count; i++)
        add_frame(lines[i].file, lines[i].line,
                  lines[i].function != NULL ? lines[i].function : "?");
    return _URC_END_OF_STACK;
}

static void on_timeout(int number)
{
    (void)number;
    end_run();
}

void clg_alarm_at_touch(ClgAlarm reason)
{
    sound(reason, 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_timeout}, NULL);
    alarm(PATIENCE_S);
    const ClgCodeModule *python = clg_module_locate((uintptr_t)clg_python_interpreter()).module;
    _Unwind_Backtrace(visit_frame, &(uint64_t){python != NULL ? python->key : 0});
    end_run();
}
