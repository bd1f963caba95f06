#include "libtrace/summary/loops.h"

#include "libtrace/analysis/base/sample.h"
#include "libtrace/model/keys.h"
#include "libtrace/model/own-code.h"
#include "libtrace/summary/ranges.h"

enum { DEEPEST = 3, MOST_OF_THREAD = 8, MOST_TRIED = 8 };

/* Positions in a thread's calls. */
typedef struct {
    uint32_t first;
    uint32_t past;
} Run;

/* How a stack occurs in some runs. */
typedef struct {
    ClgIndex stack;
    uint32_t count;
    uint32_t n_runs;
    uint32_t last_run; /* from 1 */
    uint32_t first;    /* its first position */
    ClgTime last_ns;
    ClgTime covered_ns; /* between its occurrences in one run */
} Token;

typedef struct {
    const ClgModel *model;
    ClgIndex thread;
    const ClgIndex *calls;
    ClgTime least_ns;
    ClgIndex *token_of; /* for each stack; CLG_NONE between uses */
    uint32_t n_found;
    ClgLoops *loops;
    const ClgHost *host;
    const ClgIndex *stack_of_site;
} Finder;

static ClgIndex stack_at(const Finder *finder, uint32_t position)
{
    return finder->stack_of_site[finder->model->calls[finder->calls[position]].site];
}

static ClgTime time_at(const Finder *finder, uint32_t position)
{
    return finder->model->calls[finder->calls[position]].begin_ns;
}

#define FOR_RUNS(run, runs)                                                                        \
    for (const Run *(run) = (const Run *)(void *)(runs)->data;                                     \
         (run) < (const Run *)(void *)(runs)->data + (runs)->len; (run)++)

static GArray *count_tokens(const Finder *finder, const GArray *runs)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    uint32_t number = 0;
    FOR_RUNS (run, runs) {
        number++;
        for (uint32_t at = run->first; at < run->past; at++) {
            ClgIndex stack = stack_at(finder, at);
            if (finder->token_of[stack] == CLG_NONE) {
                finder->token_of[stack] = tokens->len;
                g_array_append_val(tokens, ((Token){.stack = stack, .first = at}));
            }
            Token *token = &g_array_index(tokens, Token, finder->token_of[stack]);
            if (token->last_run == number)
                token->covered_ns += time_at(finder, at) - token->last_ns;
            token->n_runs += token->last_run != number;
            token->last_run = number;
            token->last_ns = time_at(finder, at);
            token->count++;
        }
    }
    for (guint i = 0; i < tokens->len; i++)
        finder->token_of[g_array_index(tokens, Token, i).stack] = CLG_NONE;
    return tokens;
}

/* With the last step of each run; 0 if it marks no loop. A wait for an event polls in a loop of its
 * own, which is none of the program's. */
static double coverage_of(const Finder *finder, const Token *token)
{
    if (token->count < CLG_SHORTEST_LOOP || token->count / 3 < token->n_runs ||
        clg_call_site(finder->model, finder->calls[token->first])->kind == CLG_CALL_POLL)
        return 0;
    return (double)token->covered_ns * token->count / (token->count - token->n_runs);
}

static int compare_times(const void *a, const void *b)
{
    return clg_time_compare(*(const ClgTime *)a, *(const ClgTime *)b);
}

/* The first interval is left out, as it may hold the warm-up. */
static bool is_regular(const Finder *finder, const GArray *runs, const Token *token)
{
    ClgSample intervals = {0};
    FOR_RUNS (run, runs) {
        uint32_t last = token->first;
        for (uint32_t at = run->first; at < run->past; at++) {
            if (stack_at(finder, at) != token->stack)
                continue;
            if (last != token->first)
                clg_sample_add(&intervals, time_at(finder, at) - time_at(finder, last));
            last = at;
        }
    }
    size_t count = MIN(intervals.n_seen, CLG_SAMPLE_SIZE);
    qsort(intervals.values, count, sizeof(ClgTime), compare_times);
    return count > 0 && intervals.values[(count - 1) * 9 / 10] / CLG_MOST_UNEVEN_STEPS <=
                            intervals.values[count / 10];
}

static bool is_same_line(const ClgFrame *a, const ClgFrame *b)
{
    ClgKey first = clg_key_of_place(a);
    ClgKey second = clg_key_of_place(b);
    return first.words[0] == second.words[0] && first.words[1] == second.words[1];
}

/* How many frames two stacks share, from the outermost. */
static uint32_t count_shared(const ClgModel *model, const ClgStack *a, const ClgStack *b)
{
    uint32_t count = 0;
    while (count < a->count && count < b->count &&
           is_same_line(&model->frames[a->first + a->count - 1 - count],
                        &model->frames[b->first + b->count - 1 - count]))
        count++;
    return count;
}

/* A binding or a library tidies up at every so many calls from one line of the program's. */
static bool is_housekeeping(const Finder *finder, const GArray *runs, const Token *token,
                            const Token *past)
{
    const ClgStack *stack = &finder->model->stacks[token->stack];
    uint32_t n_tried = 0;
    for (const Token *other = token; stack->own_frame != CLG_NONE && other < past; other++) {
        if (other->count / 2 < token->count || n_tried == MOST_TRIED ||
            count_shared(finder->model, stack, &finder->model->stacks[other->stack]) <
                stack->first + stack->count - stack->own_frame)
            continue;
        if (is_regular(finder, runs, other))
            return true;
        n_tried++;
    }
    return false;
}

static int compare_rarest_first(const void *first, const void *second)
{
    const Token *a = first;
    const Token *b = second;
    return a->count != b->count ? clg_time_compare(a->count, b->count)
                                : clg_time_compare(a->first, b->first);
}

/* The outermost loop among those that last about longest; of no count if there is none. Calls that
 * the first or last step lacks do not make a loop of their own. */
static Token choose_marker(const Finder *finder, const GArray *runs)
{
    g_autoptr(GArray) array = count_tokens(finder, runs);
    g_array_sort(array, compare_rarest_first);
    const Token *tokens = (const Token *)(void *)array->data;
    double most = 0;
    for (guint i = 0; i < array->len; i++)
        most = MAX(most, coverage_of(finder, &tokens[i]));
    Token best = {0};
    uint32_t n_tried = 0;
    uint32_t refused_count = 0;
    bool is_settled = false;
    for (const Token *token = tokens;
         most > (double)finder->least_ns && token < tokens + array->len; token++) {
        if (coverage_of(finder, token) < most * CLG_OUTER_LOOP_SHARE)
            continue;
        if (is_settled) {
            bool is_same_loop = token->count <= best.count + best.n_runs + best.count / 50;
            best = is_same_loop && token->first < best.first ? *token : best;
        } else if (token->count != refused_count) {
            best = *token;
            is_settled = n_tried++ < MOST_TRIED && is_regular(finder, runs, token) &&
                         !is_housekeeping(finder, runs, token, tokens + array->len);
            refused_count = token->count;
        }
    }
    return best;
}

typedef struct {
    GArray *steps;  /* Run */
    GArray *others; /* Run: what comes before and after the loop */
} Division;

/* The last step goes on for as long as its calls are those of the step before. */
static uint32_t end_last_step(const Finder *finder, Run before, uint32_t past)
{
    for (uint32_t at = before.first; at < before.past; at++)
        finder->token_of[stack_at(finder, at)] = 0;
    uint32_t end = before.past + 1;
    while (end < past && finder->token_of[stack_at(finder, end)] == 0)
        end++;
    for (uint32_t at = before.first; at < before.past; at++)
        finder->token_of[stack_at(finder, at)] = CLG_NONE;
    return end;
}

static void divide_run(const Finder *finder, Run run, ClgIndex marker, Division division,
                       ClgLoop *loop)
{
    Run step = {run.past, run.past};
    Run before = {0};
    for (uint32_t at = run.first; at < run.past; at++) {
        if (stack_at(finder, at) != marker)
            continue;
        if (step.first == run.past) {
            g_array_append_val(division.others, ((Run){run.first, at}));
        } else {
            before = (Run){step.first, at};
            g_array_append_val(division.steps, before);
            CLG_MODEL_APPEND(loop, steps,
                             (ClgSpan){time_at(finder, step.first), time_at(finder, at)});
        }
        step.first = at;
    }
    if (step.first == run.past) {
        g_array_append_val(division.others, run);
        return;
    }
    step.past = before.past != 0 ? end_last_step(finder, before, run.past) : step.first + 1;
    g_array_append_val(division.steps, step);
    g_array_append_val(division.others, ((Run){step.past, run.past}));
    ClgTime begin_ns = time_at(finder, step.first);
    ClgTime end_ns = clg_call_end(finder->model, finder->calls[step.past - 1]);
    CLG_MODEL_APPEND(loop, steps, (ClgSpan){begin_ns, MAX(begin_ns, end_ns)});
}

typedef struct {
    const ClgModel *model;
    const ClgStack *marker;
    ClgIndex frame;
} Fork;

static void widen_fork(const ClgHostPiece *piece, void *data)
{
    Fork *fork = data;
    if (piece->stack == CLG_NONE)
        return;
    const ClgStack *other = &fork->model->stacks[piece->stack];
    uint32_t shared = count_shared(fork->model, fork->marker, other);
    if (shared == fork->marker->count || shared == other->count)
        return;
    ClgIndex ours = fork->marker->first + fork->marker->count - 1 - shared;
    const ClgFrame *theirs = &fork->model->frames[other->first + other->count - 1 - shared];
    if (theirs->function == fork->model->frames[ours].function &&
        theirs->module == fork->model->frames[ours].module)
        fork->frame = MAX(fork->frame, ours);
}

enum { STEPS_TRIED = 8 };

/* The loop is in the outermost function that is on different lines within one step. */
static ClgIndex find_loop_frame(const Finder *finder, const ClgLoop *loop)
{
    const ClgStack *marker = &finder->model->stacks[finder->model->sites[loop->site].stack];
    Fork fork = {finder->model, marker, marker->own_frame};
    g_assert(loop->steps != NULL);
    clg_host_walk(finder->host, loop->thread, loop->steps[loop->typical], NULL, widen_fork, &fork);
    /* A short step may have no sample of its other lines. */
    for (uint32_t i = 0; i < MIN(loop->n_steps, STEPS_TRIED) && fork.frame == marker->own_frame;
         i++) {
        ClgSpan step = loop->steps[i];
        if (!clg_step_is_slow(loop, i) && i + 1 < loop->n_steps &&
            step.end_ns == loop->steps[i + 1].begin_ns)
            clg_host_walk(finder->host, loop->thread, step, NULL, widen_fork, &fork);
    }
    return fork.frame;
}

static bool has_build(const Finder *finder, Run step)
{
    for (uint32_t at = step.first; at < step.past; at++) {
        if (clg_call_site(finder->model, finder->calls[at])->kind == CLG_CALL_BUILD)
            return true;
    }
    return false;
}

/* The first step always counts, as caches and memory are first touched in it. */
static uint32_t count_warm_up(const Finder *finder, const GArray *steps, const ClgLoop *loop)
{
    uint32_t count = 1;
    while (count < loop->n_steps / 2 &&
           (clg_step_is_slow(loop, count) ||
            (has_build(finder, g_array_index(steps, Run, count)) &&
             !has_build(finder, g_array_index(steps, Run, steps->len - 2)))))
        count++;
    return count;
}

static void measure_steps(const Finder *finder, const GArray *steps, ClgLoop *loop)
{
    g_autofree ClgTime *lengths = g_new(ClgTime, loop->n_steps);
    for (uint32_t i = 0; i < loop->n_steps; i++)
        loop->total_ns += lengths[i] = clg_span_length(loop->steps[i]);
    loop->median_ns = clg_select_rank(lengths, 0, loop->n_steps - 1, (loop->n_steps - 1) / 2);
    loop->p95_ns = clg_select_rank(lengths, 0, loop->n_steps - 1,
                                   (uint32_t)(((uint64_t)loop->n_steps * 95 + 99) / 100 - 1));
    loop->slow_from_ns = MAX(clg_time_scale(loop->median_ns, CLG_SLOW_STEP_FACTOR),
                             loop->median_ns + CLG_LEAST_STEP_EXCESS);
    loop->slowest = loop->n_warm_up = count_warm_up(finder, steps, loop);
    for (uint32_t i = 0; i < loop->n_steps; i++) {
        ClgTime length = clg_span_length(loop->steps[i]);
        if (length == loop->median_ns && (loop->typical == 0 || i <= loop->n_steps / 2))
            loop->typical = i;
        if (i < loop->n_warm_up)
            continue;
        loop->n_slow += clg_step_is_slow(loop, i);
        loop->slowest = length > clg_span_length(loop->steps[loop->slowest]) ? i : loop->slowest;
    }
    Run typical = g_array_index(steps, Run, loop->typical);
    loop->site = finder->model->calls[finder->calls[typical.first]].site;
    loop->frame = find_loop_frame(finder, loop);
}

/* NOLINTNEXTLINE(misc-no-recursion): it ends after MOST_OF_THREAD loops */
static void find_loops(Finder *finder, const GArray *runs, ClgIndex parent, uint32_t depth)
{
    if (depth == DEEPEST || finder->n_found == MOST_OF_THREAD)
        return;
    Token marker = choose_marker(finder, runs);
    if (marker.count == 0)
        return;
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Run));
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(Run));
    ClgLoop loop = {finder->thread, parent, .depth = depth};
    FOR_RUNS (run, runs)
        divide_run(finder, *run, marker.stack, (Division){steps, others}, &loop);
    measure_steps(finder, steps, &loop);
    finder->n_found++;
    find_loops(finder, steps, CLG_MODEL_APPEND(finder->loops, loops, loop), depth + 1);
    find_loops(finder, others, parent, depth);
}

static void add_to_key(ClgKey *key, const ClgFrame *frame)
{
    ClgKey place = clg_key_of_place(frame);
    key->words[0] = ((key->words[0] ^ place.words[0]) * 0x9e3779b97f4a7c15U + place.words[1]) *
                    0xbf58476d1ce4e5b9U;
    key->words[0] ^= key->words[0] >> 32;
}

/* For each site, one stack for all that differ only in how a library between the program's own
 * functions passes the call on, as when it runs a loop in batches. */
static ClgIndex *join_like_stacks(const ClgModel *model)
{
    ClgIndex *stack_of_site = g_new(ClgIndex, model->n_sites + 1);
    g_autofree ClgIndex *firsts = g_new(ClgIndex, model->n_sites + 1);
    g_autoptr(GHashTable) keys = clg_keys_new();
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        ClgIndex index = model->sites[site].stack;
        const ClgStack *stack = &model->stacks[index];
        ClgIndex path[CLG_DEEPEST_PATH];
        uint32_t depth = clg_own_path(model, index, path);
        ClgKey key = {{0}};
        for (uint32_t i = 0; i < depth; i++)
            add_to_key(&key, &model->frames[path[i]]);
        for (ClgIndex i = stack->first;
             i < (depth > 0 ? path[depth - 1] : stack->first + stack->count); i++)
            add_to_key(&key, &model->frames[i]);
        uint32_t n_known = g_hash_table_size(keys);
        ClgIndex number = clg_keys_number(keys, key);
        if (number == n_known)
            firsts[number] = index;
        stack_of_site[site] = firsts[number];
    }
    return stack_of_site;
}

/* A loop that only builds programs or makes buffers is set-up. */
static bool enqueues(const ClgModel *model, const ClgLoop *loop)
{
    ClgIndex first = clg_first_call_from(model, loop->steps[1].begin_ns);
    ClgIndex past = clg_first_call_from(model, loop->steps[loop->n_steps - 1].begin_ns);
    while (first < past && clg_call_command(model, first) == CLG_NONE)
        first++;
    return first < past;
}

ClgLoops *clg_loops_new(const ClgHost *host)
{
    const ClgModel *model = host->model;
    ClgLoops *loops = g_new0(ClgLoops, 1);
    g_autofree ClgIndex *stack_of_site = join_like_stacks(model);
    g_autofree ClgIndex *token_of = clg_indexes_new(model->n_stacks);
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        const ClgHostThread *thread = &host->threads[i];
        if (thread->n_calls < CLG_SHORTEST_LOOP || model->threads[i].of_runtime)
            continue;
        Finder finder = {model,          i,    thread->calls, .token_of = token_of,
                         .loops = loops, host, stack_of_site};
        /* Builds before the first command would hide the loop of a short run. */
        uint32_t first = 0;
        while (first + 1 < thread->n_calls &&
               clg_call_site(model, thread->calls[first])->kind != CLG_CALL_ENQUEUE)
            first++;
        finder.least_ns =
            (time_at(&finder, thread->n_calls - 1) - time_at(&finder, first)) / CLG_LOOP_PART;
        g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
        g_array_append_val(runs, ((Run){0, thread->n_calls}));
        find_loops(&finder, runs, CLG_NONE, 0);
    }
    loops->main = CLG_NONE;
    for (ClgIndex i = 0; i < loops->n_loops; i++) {
        if (loops->loops[i].depth == 0 && enqueues(host->model, &loops->loops[i]) &&
            (loops->main == CLG_NONE ||
             loops->loops[i].total_ns > loops->loops[loops->main].total_ns))
            loops->main = i;
    }
    return loops;
}

void clg_loops_free(ClgLoops *loops)
{
    for (uint32_t i = 0; loops != NULL && i < loops->n_loops; i++)
        g_free(loops->loops[i].steps);
    if (loops != NULL)
        g_free(loops->loops);
    g_free(loops);
}

ClgIndex clg_loop_step_at(const ClgLoop *loop, ClgTime at_ns)
{
    ClgIndex last = 0;
    for (ClgIndex past = loop->n_steps; last + 1 < past;) {
        ClgIndex middle = last + (past - last) / 2;
        *(loop->steps[middle].begin_ns <= at_ns ? &last : &past) = middle;
    }
    return last;
}

bool clg_slow_steps_matter(const ClgLoop *loop)
{
    enum { NEGLIGIBLE_PART = 50, STUTTER_MS = 20 };
    ClgTime slowest_ns = clg_span_length(loop->steps[loop->slowest]);
    return loop->n_slow > 0 && (loop->n_slow >= loop->n_steps / NEGLIGIBLE_PART ||
                                slowest_ns > loop->total_ns / NEGLIGIBLE_PART ||
                                slowest_ns > loop->median_ns + STUTTER_MS * CLG_MILLISECOND);
}
