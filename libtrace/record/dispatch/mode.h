/* The interface of a mode, which is what an injected library does with the program's calls.
 * Recording is one. A library is one mode linked with libclginject.a; see ../Makefile.inc.
 *
 * Every clg_on_ function here has a default that changes nothing, and a mode replaces those that it
 * needs by defining them. They run on the program's threads, at the same time and also within the
 * driver's callbacks, on a stack that has room. errno is restored afterwards.
 *
 * To learn about a call, a mode has clg_site_find (sites.h), and the tables of objects.h and
 * kernels.h. tests/recorder/changing-mode.c is a small example. */
#pragma once

#include "libtrace/record/base/process.h"
#include "libtrace/record/objects/command.h"
#include "libtrace/record/sites/sites.h"

/* clg_on_NAME(call, arguments...) handles each function of api.def, and its result is what the
 * program gets. The default calls clg_pass_NAME, which has the same parameters: that hands the call
 * to the driver, and keeps the tables of objects true. A handler may call it with other arguments,
 * several times, or not at all. Calls of a CLG_TWIN go to the handler of its twin, and
 * are passed on as themselves by its clg_pass_NAME. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLG_HELPER(name, parameters)
#define CLG_WRAPPED(scope, Result, name, kind, parameters, arguments)                              \
    Result clg_on_##name(ClgInvocation *call, CLG_UNPACK parameters);
#include "libtrace/record/routes/api.def"
#undef CLG_HELPER
#undef CLG_WRAPPED
/* NOLINTEND(bugprone-macro-parentheses) */

/* The clg_pass_NAME of every clEnqueue function describes the command and calls these two, so that
 * a mode can treat all commands alike. The first may change the queue, the wait list, the event and
 * whether the call blocks. If it returns false the command is skipped: the result is CL_SUCCESS, a
 * map gives NULL, and the mode must supply any event that the program wants. The second follows in
 * either case, and returns the result that the program gets. */
bool clg_on_enqueue(ClgEnqueue *enqueue);
cl_int clg_on_enqueued(ClgEnqueue *enqueue, cl_int result);

/* Comes before any handler. If it returns false, the call goes straight to the driver, unseen by
 * the tables of objects too. It may run in a signal handler and on a small stack. */
bool clg_on_entry(ClgInvocation *call);

/* The call goes straight to the driver, because a signal handler made it while our code ran, or on
 * a stack that cannot be left. The same limits hold as for clg_on_entry. */
void clg_on_missed(ClgInvocation *call);

/* The program has fetched an extension function whose calls will not be seen. */
void clg_on_unwrapped(const char *name);

/* A mode's own call of a core function while it handles `call`. It reaches no clg_on_NAME, but the
 * tables of objects learn from it, and an enqueue is described. CLG_ASK does neither. */
#define CLG_OWN_CALL(call, name, ...)                                                              \
    __extension__({                                                                                \
        ClgInvocation own_call;                                                                    \
        clg_call_init(&own_call, clg_route_for_questions((call)->route), CLG_FN_##name,            \
                      (call)->frame);                                                              \
        clg_pass_##name(&own_call, __VA_ARGS__);                                                   \
    })

/* Defines `Type *name(const Holder *)`, which gives the mode's part of a ClgInvocation or a
 * ClgEnqueue. The type needs the attribute may_alias. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CLG_DEFINE_MODE_STATE(Type, name, Holder)                                                  \
    static inline Type *name(const Holder *holder)                                                 \
    {                                                                                              \
        _Static_assert(sizeof(Type) <= sizeof holder->mode_state, "it must fit");                  \
        return (Type *)holder->mode_state;                                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
