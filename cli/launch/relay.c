/* The program stays in our process group, so that it keeps the terminal and its place in a
 * pipeline. A signal does not say whether it went to that group or to us alone, so an idle third
 * member, the witness, is asked whether it has the signal too. */
#include "cli/launch/relay.h"

#include "libtrace/spool/spool.h"

#include <glib.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A batch system signals the processes of a job one after the other. */
    WITNESS_PATIENCE_NS = 5000000,
    /* The witness answers unless somebody has stopped it. */
    ANSWER_TIMEOUT_MS = 2000,
    /* A program that has not stopped by then has chosen not to. */
    STOP_PATIENCE_NS = 2000000000,
};

typedef struct {
    int number;
    pid_t sender;
    int64_t asked_ns; /* tells an answer from one that came too late for its own question */
    int64_t witnessed;
} Question;

static sigset_t set_of(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

_Noreturn static void be_witness(int channel)
{
    dup2(channel, STDIN_FILENO);
    clg_helper_close_above(STDIN_FILENO);
    clg_helper_take_name("signal-witness");
    Question question;
    while (recv(STDIN_FILENO, &question, sizeof question, 0) == sizeof question) {
        sigset_t asked = set_of(question.number);
        siginfo_t info;
        do {
            info = clg_signals_take_one_of(&asked, WITNESS_PATIENCE_NS);
        } while (info.si_signo != 0 && info.si_pid != question.sender);
        question.witnessed = info.si_signo != 0;
        send(STDIN_FILENO, &question, sizeof question, MSG_NOSIGNAL);
    }
    _exit(0);
}

ClgRelay clg_relay_start(pid_t program)
{
    ClgRelay relay = {.program = program, .witness = -1, .channel = -1};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return relay;
    relay.witness = fork();
    if (relay.witness == 0)
        be_witness(ends[1]);
    close(ends[1]);
    relay.channel = ends[0];
    return relay;
}

void clg_relay_end(ClgRelay *relay)
{
    /* If somebody killed it and it was collected, its pid may be another's by now. */
    if (relay->witness > 0 && waitpid(relay->witness, NULL, WNOHANG) == 0) {
        kill(relay->witness, SIGKILL);
        waitpid(relay->witness, NULL, 0);
    }
    if (relay->channel >= 0)
        close(relay->channel);
}

/* With no witness, what comes from the kernel is taken for the terminal's, which goes to all. */
static bool went_to_group(const ClgRelay *relay, const siginfo_t *info)
{
    if (info->si_code != SI_USER && info->si_code != SI_KERNEL)
        return false;
    Question question = {info->si_signo, info->si_pid, clg_now_ns(), false};
    Question answer;
    send(relay->channel, &question, sizeof question, MSG_NOSIGNAL | MSG_DONTWAIT);
    while (poll(&(struct pollfd){relay->channel, POLLIN, 0}, 1, ANSWER_TIMEOUT_MS) > 0 &&
           recv(relay->channel, &answer, sizeof answer, 0) == sizeof answer) {
        if (answer.asked_ns == question.asked_ns)
            return answer.witnessed;
    }
    return info->si_code == SI_KERNEL;
}

/* Some signals are about this process: its children, its failed writes and its own CPU time. */
static bool is_our_own(const siginfo_t *info)
{
    if (info->si_code > 0)
        return info->si_signo == SIGCHLD || info->si_signo == SIGXCPU;
    return info->si_pid == getpid();
}

/* A program such as `timeout` makes a group of its own, which would be ours had we not been there.
 */
static void pass_on(const ClgRelay *relay, const siginfo_t *info, bool to_group)
{
    pid_t group = getpgid(relay->program);
    bool from_program = info->si_code <= 0 && info->si_pid == relay->program;
    if (from_program || (to_group && group == getpgrp()))
        return;
    if (info->si_code == SI_QUEUE)
        sigqueue(relay->program, info->si_signo, info->si_value);
    else
        kill(to_group && group == relay->program ? -group : relay->program, info->si_signo);
}

/* We stop only if we were told to: whoever stops the program alone also wakes it alone. */
bool clg_relay_must_stop(const ClgRelay *relay)
{
    siginfo_t child = {0};
    return relay->stop_signal != 0 && clg_now_ns() - relay->stop_signal_ns < STOP_PATIENCE_NS &&
           waitid(P_PID, (id_t)relay->program, &child, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
           child.si_pid != 0;
}

/* The same signal again, before we have run after SIGCONT, stops us alone. SIGSTOP would avoid
 * that, but the shell would report another reason. */
void clg_relay_stop(ClgRelay *relay)
{
    sigset_t stop = set_of(relay->stop_signal);
    if (!clg_signal_is_pending(SIGCONT))
        raise(relay->stop_signal);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    relay->stop_signal = 0;
}

void clg_relay_wait(ClgRelay *relay, int64_t ns)
{
    siginfo_t info = clg_signals_take(ns);
    if (info.si_signo == 0 || is_our_own(&info))
        return;
    pass_on(relay, &info, went_to_group(relay, &info));
    if (info.si_signo == SIGTSTP || info.si_signo == SIGTTIN || info.si_signo == SIGTTOU) {
        relay->stop_signal = info.si_signo;
        relay->stop_signal_ns = clg_now_ns();
    } else if (info.si_signo == SIGCONT) {
        relay->stop_signal = 0;
    }
}
