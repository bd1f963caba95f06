/* Lists of facts, and the words that many of them share. */
#include "viewer/timeline/facts-private.h"

#include "libtrace/model/describe.h"

static void clear_fact(void *fact)
{
    g_free(((ClgFact *)fact)->key);
    g_free(((ClgFact *)fact)->value);
}

ClgFacts *clg_facts_new(const char *title)
{
    ClgFacts *facts = g_new(ClgFacts, 1);
    *facts = (ClgFacts){
        g_strdup(title), g_array_new(FALSE, FALSE, sizeof(ClgFact)), 0, CLG_NONE, CLG_NONE, NULL};
    g_array_set_clear_func(facts->list, clear_fact);
    return facts;
}

void clg_facts_free(ClgFacts *facts)
{
    g_free(facts->title);
    g_array_unref(facts->list);
    g_free(facts);
}

void clg_facts_add(ClgFacts *facts, const char *key, char *value)
{
    if (value != NULL)
        g_array_append_val(facts->list, ((ClgFact){g_strdup(key), clg_describe_printable(value)}));
    g_free(value);
}

void clg_facts_add_duration(ClgFacts *facts, const char *key, ClgTime begin, ClgTime end)
{
    if (begin != CLG_NO_TIME && end != CLG_NO_TIME)
        clg_facts_add(facts, key, clg_describe_duration(end - begin));
}

char *clg_mark_figure(uint32_t n_estimated, char *figure)
{
    g_autofree char *taken = figure;
    return taken != NULL ? g_strconcat(n_estimated > 0 ? "~" : "", taken, NULL) : NULL;
}

void clg_facts_add_marked(ClgFacts *facts, const char *key, uint32_t n_estimated, ClgTime ns)
{
    if (ns != CLG_NO_TIME)
        clg_facts_add(facts, key,
                      clg_mark_figure(ns != 0 ? n_estimated : 0, clg_describe_duration(ns)));
}

char *clg_trace_describe_call(const ClgTrace *trace, ClgIndex call)
{
    if (call == CLG_NONE)
        return NULL;
    g_autofree char *place = clg_trace_describe_site(trace, trace->model->calls[call].site);
    return g_strdup_printf("%s at %s", clg_call_site(trace->model, call)->function, place);
}

char *clg_facts_summarise(const ClgFacts *facts)
{
    GString *text = g_string_new(facts->title);
    for (uint32_t i = 0; i < facts->n_brief; i++)
        g_string_append_printf(text, "; %s: %s", clg_facts_get(facts, i)->key,
                               clg_facts_get(facts, i)->value);
    return g_string_free(text, FALSE);
}
