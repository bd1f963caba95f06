/* What a rule uses to word a finding. */
#include "libtrace/analysis/findings/api-words.h"
#include "libtrace/analysis/findings/rule.h"
#include "libtrace/model/describe.h"

static const char *keep(ClgDraft *draft, char *text)
{
    g_ptr_array_add(draft->scraps, text);
    return text;
}

const char *clg_say(ClgDraft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(draft, text);
}

const char *clg_say_duration(ClgDraft *draft, ClgTime ns)
{
    return keep(draft, clg_describe_duration(ns));
}

const char *clg_say_bytes(ClgDraft *draft, uint64_t bytes)
{
    return keep(draft, clg_describe_bytes(bytes));
}

const char *clg_say_count(ClgDraft *draft, uint64_t count, const char *one, const char *many)
{
    return clg_say(draft, "%s %s", keep(draft, clg_describe_count(count)), count == 1 ? one : many);
}

const char *clg_say_line(ClgDraft *draft, ClgIndex call)
{
    const ClgModel *model = draft->scene->model;
    return keep(draft,
                clg_describe_frame(clg_stack_own_frame(model, clg_call_site(model, call)->stack)));
}

const char *clg_say_call(ClgDraft *draft, ClgIndex call)
{
    return clg_say(draft, "%s at %s", clg_call_site(draft->scene->model, call)->function,
                   clg_say_line(draft, call));
}

const char *clg_say_command(ClgDraft *draft, ClgIndex command)
{
    const ClgShape *shape = clg_command_shape(draft->scene->model, command);
    return clg_say(draft, "%s%s", shape->name != NULL ? "kernel " : "",
                   keep(draft, clg_describe_shape(shape)));
}

const char *clg_say_device(ClgDraft *draft, ClgIndex command)
{
    const ClgModel *model = draft->scene->model;
    return model->devices[clg_queue_of_command(model, command)->device].name;
}

const char *clg_say_where(ClgDraft *draft)
{
    if (draft->n_places == 1)
        return "here";
    return clg_say(draft, "here (and in %s)",
                   clg_say_count(draft, draft->n_places - 1, "more place", "more places"));
}

const char *clg_say_times(ClgDraft *draft, uint64_t count)
{
    return count == 1 ? "once" : clg_say_count(draft, count, "time", "times");
}

void clg_draft_conclude(ClgDraft *draft, const char *message, const char *advice)
{
    draft->finding->message = g_strdup(message);
    draft->finding->advice = clg_api_translate(draft->scene->model, draft->finding->site, advice);
}

void clg_draft_require(ClgDraft *draft, ClgConditionKinds kind, const char *clause)
{
    draft->finding->condition_kinds |= kind;
    if (!g_ptr_array_find_with_equal_func(draft->conditions, clause, g_str_equal, NULL))
        g_ptr_array_add(draft->conditions, (char *)clause);
}

void clg_draft_add_evidence(ClgDraft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(draft->evidence, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

uint32_t clg_draft_count_changed(const ClgDraft *draft, ClgRemedyKind kind)
{
    uint32_t count = 0;
    CLG_FOR_REMEDIES (remedy, draft->finding)
        count += remedy->kind == kind ? remedy->n_calls : 0;
    return count;
}

void clg_draft_refine(ClgDraft *draft, ClgRemedyKind from, ClgRemedyKind to)
{
    CLG_FOR_REMEDIES (remedy, draft->finding)
        remedy->kind = remedy->kind == from ? to : remedy->kind;
}
