/* Takes the events that one site makes out of the wait lists of another. */
#include "libtrace/trial/remedies/remedies.h"

CLG_PER_PROCESS static ClgTable marked;
CLG_PER_PROCESS static _Atomic bool any_is_marked;

/* Handles are reused, so the event of any other command loses the mark. */
void clg_mark_event(const ClgEnqueue *enqueue)
{
    bool marks = clg_patch_for(enqueue->call, CLG_PATCH_MARK_EVENT) != NULL;
    if (enqueue->event == NULL || !(marks || any_is_marked))
        return;
    any_is_marked = true;
    clg_table_set(&marked, *enqueue->event, &marks, sizeof marks);
}

void clg_drop_marked_events(ClgEnqueue *enqueue)
{
    const ClgPatch *patch = clg_patch_for(enqueue->call, CLG_PATCH_DROP_EVENT);
    cl_event *kept = patch != NULL && enqueue->waits != NULL && enqueue->n_waits > 0
                         ? clg_allocate(NULL, enqueue->n_waits * sizeof(cl_event))
                         : NULL;
    if (kept == NULL)
        return;
    cl_uint n_kept = 0;
    for (cl_uint i = 0; i < enqueue->n_waits; i++) {
        bool is_marked = false;
        clg_table_get(&marked, enqueue->waits[i], &is_marked, sizeof is_marked);
        if (is_marked)
            clg_patch_took_effect(patch);
        else
            kept[n_kept++] = enqueue->waits[i];
    }
    clg_tried(enqueue->call)->waits = kept;
    enqueue->n_waits = n_kept;
    enqueue->waits = n_kept > 0 ? kept : NULL;
}
