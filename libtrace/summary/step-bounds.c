/* A loop has calls that come once in each step, calls of inner loops and calls of rare branches.
 * Its marker is a path of the first kind: the rarest of those that come at even intervals and whose
 * usual intervals fill much of the loop's time. */
#include "libtrace/summary/step-bounds.h"

#include "libtrace/analysis/host/loop-map.h"
#include "libtrace/model/keys.h"

/* The interval between two calls by one path. */
typedef struct {
    uint32_t n_calls;
    ClgTime ns;
} Interval;

/* How a path occurs in some runs. The sums are over each two intervals in a row. */
typedef struct {
    ClgIndex path;
    ClgOccurrences calls;
    uint32_t second;   /* the position of its second call, or CLG_NONE */
    ClgTime last_ns;   /* when its last call began */
    Interval interval; /* its last; of no calls if a run began since */
    uint32_t n_pairs;
    double ratios;      /* of the fewer calls to the more */
    ClgTime shorter_ns; /* of the shorter time */
} Tally;

struct ClgStepFinder {
    const ClgHost *host;
    ClgIndex *path_of_site;
    const ClgIndex *calls;
    ClgIndex *tally_of; /* for each path; CLG_NONE for one that has not been counted */
    Tally *tallies;     /* in the order of their first calls */
    uint32_t n_tallies;
};

ClgStepFinder *clg_step_finder_new(const ClgHost *host)
{
    ClgStepFinder *finder = g_new(ClgStepFinder, 1);
    *finder = (ClgStepFinder){host, clg_number_paths(host->model),
                              .tally_of = clg_indexes_new(host->model->n_sites),
                              .tallies = g_new(Tally, host->model->n_sites + 1)};
    return finder;
}

void clg_step_finder_set_thread(ClgStepFinder *finder, ClgIndex thread)
{
    finder->calls = finder->host->threads[thread].calls;
}

void clg_step_finder_free(ClgStepFinder *finder)
{
    g_free(finder->path_of_site);
    g_free(finder->tally_of);
    g_free(finder->tallies);
    g_free(finder);
}

static const ClgCall *call_at(const ClgStepFinder *finder, uint32_t position)
{
    return &finder->host->model->calls[finder->calls[position]];
}

static ClgIndex path_at(const ClgStepFinder *finder, uint32_t position)
{
    return finder->path_of_site[call_at(finder, position)->site];
}

static const ClgSite *site_of(const ClgStepFinder *finder, const Tally *tally)
{
    return &finder->host->model->sites[call_at(finder, tally->calls.first)->site];
}

static void clear_tallies(ClgStepFinder *finder)
{
    while (finder->n_tallies > 0)
        finder->tally_of[finder->tallies[--finder->n_tallies].path] = CLG_NONE;
}

static inline void add_interval(Tally *tally, uint32_t at, ClgTime now, bool is_in_same_run)
{
    Interval before = tally->interval;
    Interval next = {is_in_same_run ? at - tally->calls.last : 0, now - tally->last_ns};
    if (before.n_calls > 0 && next.n_calls > 0) {
        tally->n_pairs++;
        tally->ratios +=
            before.n_calls == next.n_calls
                ? 1
                : (double)MIN(before.n_calls, next.n_calls) / MAX(before.n_calls, next.n_calls);
        tally->shorter_ns += MIN(before.ns, next.ns);
    }
    tally->interval = next;
    tally->last_ns = now;
    tally->second = MIN(tally->second, at);
}

/* Only a marker needs the intervals. */
static inline void add_to_tallies(ClgStepFinder *finder, ClgCallRun run, bool with_intervals)
{
    for (uint32_t at = run.first; at < run.past; at++) {
        ClgIndex path = path_at(finder, at);
        ClgTime now = call_at(finder, at)->begin_ns;
        if (finder->tally_of[path] == CLG_NONE) {
            finder->tally_of[path] = finder->n_tallies;
            finder->tallies[finder->n_tallies++] =
                (Tally){path, {1, at, at}, CLG_NONE, .last_ns = now};
            continue;
        }
        Tally *tally = &finder->tallies[finder->tally_of[path]];
        if (with_intervals)
            add_interval(tally, at, now, tally->calls.last >= run.first);
        tally->calls.last = at;
        tally->calls.count++;
    }
}

/* The runs of an inner loop in different steps are told by the path that they begin with. */
GPtrArray *clg_find_runs_of_loops(ClgStepFinder *finder, const GArray *within)
{
    GPtrArray *loops = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < within->len; i++) {
        ClgCallRun outer = g_array_index(within, ClgCallRun, i);
        if (outer.past - outer.first < CLG_SHORTEST_LOOP)
            continue;
        clear_tallies(finder);
        add_to_tallies(finder, outer, false);
        GArray *runs = NULL;
        uint32_t past = 0;
        for (const Tally *tally = finder->tallies; tally < finder->tallies + finder->n_tallies;
             tally++) {
            if (clg_enter_loop(tally->calls, &past) == CLG_IN_NEW_LOOP) {
                runs = g_hash_table_lookup(by_path, GUINT_TO_POINTER(tally->path));
                if (runs == NULL) {
                    g_ptr_array_add(loops, runs = g_array_new(FALSE, FALSE, sizeof(ClgCallRun)));
                    g_hash_table_insert(by_path, GUINT_TO_POINTER(tally->path), runs);
                }
                g_array_append_val(runs, ((ClgCallRun){tally->calls.first, past}));
            } else if (runs != NULL) {
                g_array_index(runs, ClgCallRun, runs->len - 1).past = past;
            }
        }
    }
    return loops;
}

/* A wait for an event polls in a loop of its own, which is none of the program's. */
static bool can_mark(const ClgStepFinder *finder, const Tally *tally, const GArray *runs)
{
    return tally->calls.count / CLG_SHORTEST_LOOP >= runs->len &&
           site_of(finder, tally)->kind != CLG_CALL_POLL;
}

/* A call that comes in the first step and then only in some is in a branch, such as `if (i % 100 ==
 * 0)`. That of an outer loop would come before the first step, or after several. This holds only
 * where the trace has the beginning of the loop. */
static bool is_in_branch(const ClgStepFinder *finder, const Tally *tally)
{
    const ClgModel *model = finder->host->model;
    const Tally *opening = &finder->tallies[0];
    return tally->calls.count < opening->calls.count && tally->calls.first < opening->second &&
           model->processes[model->threads[site_of(finder, tally)->thread].process]
                   .unrecorded_before_ns == 0;
}

/* How long the loop would take if all of the path's intervals were as usual; 0 if the path cannot
 * mark steps. Evenness is judged by calls, which do not vary with the machine's load. Two intervals
 * in a row may differ by half, as the rounds of a solver do; at random their ratio would be 0.4. */
static double usual_time(const ClgStepFinder *finder, const Tally *tally, const GArray *runs)
{
    if (tally->n_pairs == 0 || tally->ratios < tally->n_pairs * 2.0 / 3 ||
        !can_mark(finder, tally, runs) || is_in_branch(finder, tally))
        return 0;
    return (double)tally->shorter_ns / tally->n_pairs * tally->calls.count;
}

/* A binding may wait for or release old objects at every so many calls from one line, which makes
 * no loop. So of the even paths from one line, only enqueues and the most frequent can mark. Of
 * equally rare paths the last is taken, as it is nearest to the end of the body. */
static const Tally *find_rarest_even_path(const ClgStepFinder *finder, const GArray *runs)
{
    double most = 0;
    for (uint32_t i = 0; i < finder->n_tallies; i++)
        most = MAX(most, usual_time(finder, &finder->tallies[i], runs));
    g_autoptr(GHashTable) keys = clg_keys_new();
    g_autofree ClgIndex *lines = clg_indexes_new(finder->n_tallies);
    g_autofree uint32_t *most_of_line = g_new0(uint32_t, finder->n_tallies);
    for (uint32_t i = 0; i < finder->n_tallies; i++) {
        if (usual_time(finder, &finder->tallies[i], runs) <= most / 2)
            continue;
        ClgIndex stack = site_of(finder, &finder->tallies[i])->stack;
        lines[i] = clg_keys_number(
            keys, clg_key_of_place(clg_stack_own_frame(finder->host->model, stack)));
        most_of_line[lines[i]] = MAX(most_of_line[lines[i]], finder->tallies[i].calls.count);
    }
    const Tally *rarest = NULL;
    for (uint32_t i = 0; i < finder->n_tallies; i++) {
        const Tally *tally = &finder->tallies[i];
        if (lines[i] != CLG_NONE && (rarest == NULL || tally->calls.count <= rarest->calls.count) &&
            (tally->calls.count == most_of_line[lines[i]] ||
             site_of(finder, tally)->kind == CLG_CALL_ENQUEUE))
            rarest = tally;
    }
    return rarest;
}

/* Some steps may lack the rarest path, while one of an inner loop would come twice as often or
 * more. Where no path is even, the most frequent one marks. */
static const Tally *choose_marker(const ClgStepFinder *finder, const GArray *runs)
{
    const Tally *marker = find_rarest_even_path(finder, runs);
    uint32_t too_many = marker != NULL ? marker->calls.count + marker->calls.count / 2 : UINT32_MAX;
    for (uint32_t i = 0; i < finder->n_tallies; i++) {
        const Tally *tally = &finder->tallies[i];
        if ((marker == NULL || tally->calls.count > marker->calls.count) &&
            tally->calls.count < too_many && can_mark(finder, tally, runs))
            marker = tally;
    }
    return marker;
}

/* The marker may come anywhere in the loop's body. So once a step has had it, the next step begins
 * at the path that opens the body, or at the latest at the next marker. */
GArray *clg_divide_into_steps(ClgStepFinder *finder, const GArray *runs)
{
    clear_tallies(finder);
    for (guint i = 0; i < runs->len; i++)
        add_to_tallies(finder, g_array_index(runs, ClgCallRun, i), true);
    const Tally *marker = choose_marker(finder, runs);
    if (marker == NULL)
        return NULL;
    const Tally *opening = finder->tallies;
    while (opening->calls.count < marker->calls.count)
        opening++;
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(ClgCallRun));
    g_array_set_size(steps, marker->calls.count + runs->len);
    guint count = 0;
    for (guint i = 0; i < runs->len; i++) {
        ClgCallRun rest = g_array_index(runs, ClgCallRun, i);
        bool is_marked = false;
        for (uint32_t at = rest.first; at < rest.past; at++) {
            ClgIndex path = path_at(finder, at);
            if (is_marked && (path == opening->path || path == marker->path)) {
                g_array_index(steps, ClgCallRun, count++) = (ClgCallRun){rest.first, at};
                rest.first = at;
                is_marked = false;
            }
            is_marked |= path == marker->path;
        }
        g_array_index(steps, ClgCallRun, count++) = rest;
    }
    return g_array_set_size(steps, count);
}
