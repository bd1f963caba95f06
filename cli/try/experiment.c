#include "cli/try/experiment.h"

#include "libtrace/analysis/base/support.h"
#include "libtrace/analysis/findings/api-words.h"
#include "libtrace/model/keys.h"
#include "libtrace/model/own-code.h"
#include "libtrace/model/phrase.h"

static void clear_site_patch(void *data)
{
    g_clear_pointer(&((ClgSitePatch *)data)->choices, g_byte_array_unref);
}

ClgExperiment *clg_experiment_new(const char *rule, ClgIndex site)
{
    ClgExperiment *experiment = g_new0(ClgExperiment, 1);
    const ClgMeasurement unknown = {CLG_NO_TIME, CLG_NO_TIME, CLG_NO_TIME, CLG_NO_TIME};
    experiment->trial = (ClgTrial){.rule = rule,
                                   .site = site,
                                   .outcome = CLG_TRIAL_UNCLEAR,
                                   .results = CLG_RESULTS_UNCHECKED,
                                   .stretch = unknown,
                                   .run = unknown};
    experiment->patches = g_array_new(FALSE, FALSE, sizeof(ClgSitePatch));
    g_array_set_clear_func(experiment->patches, clear_site_patch);
    experiment->ends = g_array_new(FALSE, FALSE, sizeof(ClgIndex));
    experiment->touch_refutes = true;
    experiment->misfit = "It fits none of the calls that are made there.";
    return experiment;
}

void clg_experiment_free(ClgExperiment *experiment)
{
    g_array_unref(experiment->patches);
    g_array_unref(experiment->ends);
    g_free(experiment);
}

static ClgSitePatch *patch_at(const ClgExperiment *experiment, guint index)
{
    return &g_array_index(experiment->patches, ClgSitePatch, index);
}

/* For each site: the number of its key, or of its key and thread. */
static ClgIndex *number_keys(const ClgModel *model, bool by_thread)
{
    g_autoptr(GHashTable) keys = clg_keys_new();
    ClgIndex *numbers = g_new(ClgIndex, model->n_sites + 1);
    for (ClgIndex i = 0; i < model->n_sites; i++)
        numbers[i] = clg_keys_number(
            keys, (ClgKey){{model->sites[i].key, by_thread ? model->sites[i].thread : 0}});
    return numbers;
}

void clg_experiment_patch(ClgExperiment *experiment, const ClgModel *model, ClgPatch patch,
                          const uint8_t *choices, bool every_call)
{
    g_autofree ClgIndex *key_of = number_keys(model, false);
    g_autofree ClgIndex *counter_of = number_keys(model, true);
    g_autofree ClgIndex *patch_of_key = clg_indexes_new(model->n_sites + 1);
    g_autofree uint32_t *counters = g_new0(uint32_t, model->n_sites + 1);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        ClgIndex site = model->calls[call].site;
        if (choices[call] == 0 || patch_of_key[key_of[site]] != CLG_NONE)
            continue;
        patch_of_key[key_of[site]] = experiment->patches->len;
        ClgSitePatch added = {site, patch, every_call ? NULL : g_byte_array_new()};
        g_array_append_val(experiment->patches, added);
    }
    for (ClgIndex call = 0; call < model->n_calls && !every_call; call++) {
        ClgIndex site = model->calls[call].site;
        if (patch_of_key[key_of[site]] == CLG_NONE)
            continue;
        GByteArray *agreed = patch_at(experiment, patch_of_key[key_of[site]])->choices;
        uint32_t number = counters[counter_of[site]]++;
        if (number == agreed->len)
            g_byte_array_append(agreed, &choices[call], 1);
        else if (agreed->data[number] != choices[call])
            agreed->data[number] = 0;
    }
}

void clg_choose_build(const ClgModel *model, ClgIndex build, uint8_t *choices)
{
    for (ClgIndex call = 0; build != CLG_NONE && call < model->n_calls; call++) {
        const ClgSite *site = clg_call_site(model, call);
        choices[call] |= site->kind == CLG_CALL_BUILD && site->stack == model->builds[build].stack;
    }
}

static bool is_wait(const ClgSite *site)
{
    return site->blocking || site->kind == CLG_CALL_POLL;
}

void clg_experiment_find_stretch(ClgExperiment *experiment, const ClgSummary *summary,
                                 const ClgIndex *commands, uint32_t n_commands)
{
    const ClgModel *model = summary->model;
    g_autofree ClgIndex *key_of = number_keys(model, false);
    g_autofree bool *is_patched = g_new0(bool, model->n_sites + 1);
    for (guint i = 0; i < experiment->patches->len; i++)
        is_patched[key_of[patch_at(experiment, i)->site]] = true;
    g_autofree uint8_t *awaits = clg_bits_new(model->n_calls);
    for (uint32_t i = 0; i < n_commands; i++) {
        ClgIndex wait = clg_analysis_covering_wait(summary->analysis, commands[i]);
        if (wait != CLG_NONE)
            clg_bit_set(awaits, wait);
    }
    g_autofree ClgIndex *last_calls = clg_indexes_new(model->n_threads);
    g_autofree bool *needs_wait = g_new0(bool, model->n_threads);
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        const ClgSite *site = clg_call_site(model, call);
        bool changes = is_patched[key_of[model->calls[call].site]];
        if (!changes && !clg_bit_is_set(awaits, call) &&
            !(needs_wait[site->thread] && is_wait(site)))
            continue;
        last_calls[site->thread] = call;
        needs_wait[site->thread] = changes;
    }
    for (ClgIndex i = 0; i < model->n_threads; i++) {
        if (last_calls[i] != CLG_NONE)
            g_array_append_val(experiment->ends, model->calls[last_calls[i]].site);
    }
}

static const char *file_of(const ClgFrame *frame)
{
    return frame != NULL ? frame->file : NULL;
}

static int compare_lines(const void *a, const void *b)
{
    const ClgFrame *x = *(const ClgFrame *const *)a;
    const ClgFrame *y = *(const ClgFrame *const *)b;
    int by_file = g_strcmp0(file_of(x), file_of(y));
    return by_file != 0 || file_of(x) == NULL ? by_file : (x->line > y->line) - (x->line < y->line);
}

static void add_line(GPtrArray *frames, GHashTable *lines, const ClgFrame *frame)
{
    if (clg_keys_number(lines, clg_key_of_place(frame)) == frames->len)
        g_ptr_array_add(frames, (void *)(uintptr_t)frame);
}

/* "a.c:7, 12 and b.c:3". All are named, since an edit made in part may gain nothing. */
static const char *phrase_lines(GPtrArray *frames)
{
    g_ptr_array_sort(frames, compare_lines);
    GString *text = g_string_new(clg_phrase_place(frames->pdata[0]));
    for (guint i = 1; i < frames->len; i++) {
        const ClgFrame *frame = frames->pdata[i];
        g_string_append(text, i + 1 < frames->len ? ", " : " and ");
        if (file_of(frame) != NULL && g_strcmp0(frame->file, file_of(frames->pdata[i - 1])) == 0)
            g_string_append_printf(text, "%u", frame->line);
        else
            g_string_append(text, clg_phrase_place(frame));
    }
    return clg_phrase_take(g_string_free(text, FALSE));
}

void clg_experiment_add_words(ClgExperiment *experiment, const char *words)
{
    const char *earlier = experiment->trial.change;
    experiment->trial.change = earlier != NULL ? clg_phrase("%s %s", earlier, words) : words;
}

void clg_experiment_describe(ClgExperiment *experiment, const ClgModel *model, const char *sentence,
                             const uint8_t *choices)
{
    ClgIndex site = CLG_NONE;
    g_autofree bool *is_chosen = g_new0(bool, model->n_sites + 1);
    g_autoptr(GHashTable) lines = clg_keys_new();
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        if (choices[call] == 0 || is_chosen[model->calls[call].site])
            continue;
        site = model->calls[call].site;
        is_chosen[site] = true;
        add_line(frames, lines, clg_stack_own_frame(model, model->sites[site].stack));
    }
    if (frames->len == 0)
        return;
    g_autofree char *translated = clg_api_translate(model, site, sentence);
    g_auto(GStrv) halves = g_strsplit(translated, "%s", 2);
    clg_experiment_add_words(experiment, clg_phrase_take(g_strjoinv(phrase_lines(frames), halves)));
}

/* The innermost caller of a site's line that is not among `known`; or NULL. */
static const ClgFrame *find_new_caller(const ClgModel *model, const ClgSite *site,
                                       GHashTable *known)
{
    ClgIndex frame = model->stacks[site->stack].own_frame;
    while ((frame = clg_own_caller(model, site->stack, frame)) != CLG_NONE) {
        ClgKey key = clg_key_of_place(&model->frames[frame]);
        if (!g_hash_table_contains(known, &key))
            break;
    }
    return clg_frame_at(model, frame);
}

void clg_experiment_describe_rest(ClgExperiment *experiment, const ClgModel *model)
{
    g_autoptr(GHashTable) places = clg_keys_new();
    g_autoptr(GHashTable) callers = clg_keys_new();
    for (guint i = 0; i < experiment->patches->len; i++) {
        const ClgSite *site = &model->sites[patch_at(experiment, i)->site];
        clg_keys_number(places, clg_key_of_site(model, site));
        const ClgStack *stack = &model->stacks[site->stack];
        for (uint32_t j = 0; j < stack->count; j++)
            clg_keys_number(callers, clg_key_of_place(&model->frames[stack->first + j]));
    }
    g_autoptr(GHashTable) lines = clg_keys_new();
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (const ClgSite *site = model->sites; site < model->sites + model->n_sites; site++) {
        ClgKey place = clg_key_of_site(model, site);
        const ClgFrame *caller =
            g_hash_table_contains(places, &place) ? find_new_caller(model, site, callers) : NULL;
        if (caller != NULL)
            add_line(frames, lines, caller);
    }
    if (frames->len > 0)
        clg_experiment_add_words(
            experiment,
            clg_phrase("Change nothing for the calls that come from %s.", phrase_lines(frames)));
}

bool clg_commands_can_overtake(const ClgModel *model)
{
    return model->n_queues > 1 || model->queues[0].out_of_order;
}

bool clg_experiment_has_patch(const ClgExperiment *experiment, bool (*test)(ClgPatchKind kind))
{
    for (guint i = 0; i < experiment->patches->len; i++) {
        if (test(patch_at(experiment, i)->patch.kind))
            return true;
    }
    return false;
}

static bool replaces_transfer(ClgPatchKind kind)
{
    return kind == CLG_PATCH_SKIP_TRANSFER || kind == CLG_PATCH_COPY_ON_DEVICE ||
           kind == CLG_PATCH_FILL || kind == CLG_PATCH_PIN_MEMORY;
}

/* A transfer through pinned memory must block, as its data is then copied. */
static bool excludes(ClgPatchKind kind, ClgPatchKind other)
{
    return (replaces_transfer(kind) && replaces_transfer(other)) ||
           (kind == CLG_PATCH_PIN_MEMORY && clg_patch_removes_wait(other)) ||
           (kind == CLG_PATCH_KEEP_BINARY && other == CLG_PATCH_BUILD_OPTIONS) ||
           ((kind == CLG_PATCH_LOCAL_SIZE || kind == CLG_PATCH_BUILD_OPTIONS) && other == kind);
}

bool clg_experiments_conflict(const ClgModel *model, const ClgExperiment *a, const ClgExperiment *b)
{
    for (guint i = 0; i < a->patches->len; i++) {
        for (guint j = 0; j < b->patches->len; j++) {
            const ClgSitePatch *ours = patch_at(a, i);
            const ClgSitePatch *theirs = patch_at(b, j);
            if (model->sites[ours->site].key == model->sites[theirs->site].key &&
                (excludes(ours->patch.kind, theirs->patch.kind) ||
                 excludes(theirs->patch.kind, ours->patch.kind)))
                return true;
        }
    }
    return a->finding != NULL && a->finding == b->finding;
}
