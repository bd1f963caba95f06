#include "libtrace/analysis/findings/places.h"

#include "libtrace/model/keys.h"

static void count_calls(ClgPlaces *places, const ClgGraph *graph)
{
    const ClgModel *model = graph->model;
    for (ClgIndex call = 0; call < model->n_calls; call++) {
        const ClgSite *site = clg_call_site(model, call);
        ClgPlace *place = &places->places[clg_place_index(places, call)];
        place->n_calls++;
        place->n_bringing_data += (graph->call_flags[call] & CLG_BRINGS_DATA) != 0;
        places->n_calls_of_kind[site->kind]++;
        places->n_blocking_enqueues += site->kind == CLG_CALL_ENQUEUE && site->blocking;
    }
}

static void find_transfers(ClgPlaces *places, const ClgLoopMap *loops)
{
    const ClgModel *model = places->model;
    g_autoptr(GHashTable) lines = clg_keys_new();
    g_autofree ClgIndex *line_of_site = clg_indexes_new(model->n_sites);
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        const ClgFrame *frame = clg_stack_own_frame(model, model->sites[site].stack);
        if (frame != NULL && frame->file != NULL)
            line_of_site[site] = clg_keys_number(lines, clg_key_of_place(frame));
    }
    g_autofree ClgIndex *transfer_of_line = clg_indexes_new(model->n_sites);
    for (ClgIndex i = 0; places->n_blocking_enqueues > 0 && i < model->n_commands; i++) {
        ClgIndex call = model->commands[i].call;
        ClgIndex line = line_of_site[model->calls[call].site];
        if (line != CLG_NONE && transfer_of_line[line] == CLG_NONE &&
            clg_call_site(model, call)->blocking && clg_call_is_in_loop(loops, call))
            transfer_of_line[line] = call;
    }
    for (ClgIndex site = 0; site < model->n_sites; site++)
        places->places[places->of_site[site]].transfer =
            line_of_site[site] != CLG_NONE ? transfer_of_line[line_of_site[site]] : CLG_NONE;
}

ClgPlaces *clg_places_new(const ClgGraph *graph, const ClgLoopMap *loops)
{
    const ClgModel *model = graph->model;
    ClgPlaces *places = g_new0(ClgPlaces, 1);
    places->model = model;
    places->places = g_new0(ClgPlace, model->n_sites + 1);
    places->of_site = g_new0(ClgIndex, model->n_sites + 1);
    g_autoptr(GHashTable) keys = clg_keys_new();
    g_autoptr(GHashTable) in_process = clg_keys_new();
    for (ClgIndex site = 0; site < model->n_sites; site++) {
        ClgIndex place = clg_keys_number(keys, clg_key_of_site(model, &model->sites[site]));
        places->of_site[site] = place;
        ClgKey key = {{place, model->threads[model->sites[site].thread].process}};
        guint n_known = g_hash_table_size(in_process);
        places->places[place].n_processes += clg_keys_number(in_process, key) == n_known;
    }
    places->n_places = g_hash_table_size(keys);
    count_calls(places, graph);
    find_transfers(places, loops);
    return places;
}

void clg_places_free(ClgPlaces *places)
{
    if (places == NULL)
        return;
    g_free(places->places);
    g_free(places->of_site);
    g_free(places);
}
