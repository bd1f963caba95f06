#include "cli/try/plan-file.h"

#include "libtrace/model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

bool clg_plan_file_create(ClgPlanFile *file, char *path, GError **error)
{
    *file = (ClgPlanFile){path, open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600), NULL};
    void *mapped =
        file->descriptor >= 0 && ftruncate(file->descriptor, sizeof(ClgPlan)) == 0
            ? mmap(NULL, sizeof(ClgPlan), PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor, 0)
            : MAP_FAILED;
    if (mapped == MAP_FAILED)
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot write %s: %s", path, g_strerror(errno));
    else
        file->plan = mapped;
    return file->plan != NULL;
}

void clg_plan_file_clear(ClgPlanFile *file)
{
    if (file->plan != NULL)
        munmap(file->plan, sizeof(ClgPlan));
    if (file->path != NULL && file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->path);
}

bool clg_plan_file_is_in_use(const ClgPlanFile *file)
{
    if (flock(file->descriptor, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(file->descriptor, LOCK_UN);
    return false;
}

/* A patch, or with NULL the end of a stretch. */
typedef struct {
    const ClgSite *site;
    uint32_t trial;
    const ClgSitePatch *patch;
} Entry;

static int compare_entries(const void *a, const void *b)
{
    uint64_t x = ((const Entry *)a)->site->key;
    uint64_t y = ((const Entry *)b)->site->key;
    return (x > y) - (x < y);
}

static GArray *list_entries(const ClgModel *model, GPtrArray *experiments)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    uint64_t n_choices = 0;
    for (guint i = 0, trial = 0; i < experiments->len && trial < CLG_MOST_TRIALS; i++) {
        ClgExperiment *experiment = experiments->pdata[i];
        const ClgSitePatch *patches = (const ClgSitePatch *)(void *)experiment->patches->data;
        uint64_t n_more = 0;
        for (guint j = 0; j < experiment->patches->len; j++)
            n_more += patches[j].choices != NULL ? patches[j].choices->len : 0;
        if (experiment->patches->len == 0 || n_choices + n_more > CLG_MOST_CHOICES ||
            entries->len + experiment->patches->len + experiment->ends->len > CLG_MOST_PATCHES)
            continue;
        n_choices += n_more;
        for (guint j = 0; j < experiment->patches->len; j++)
            g_array_append_vals(entries,
                                &(Entry){&model->sites[patches[j].site], trial, &patches[j]}, 1);
        for (guint j = 0; j < experiment->ends->len; j++)
            g_array_append_vals(
                entries,
                &(Entry){&model->sites[g_array_index(experiment->ends, ClgIndex, j)], trial, NULL},
                1);
        experiment->members = 1U << trial++;
    }
    g_array_sort(entries, compare_entries);
    return entries;
}

void clg_plan_write(ClgPlan *plan, const ClgModel *model, GPtrArray *experiments)
{
    g_autoptr(GArray) entries = list_entries(model, experiments);
    uint32_t n_patches = 0;
    uint32_t n_choices = 0;
    ClgPlannedSite *site = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (site == NULL || site->key != entry->site->key) {
            site = &plan->sites[plan->n_sites++];
            *site = (ClgPlannedSite){.key = entry->site->key, .first_patch = n_patches};
            g_strlcpy(site->function, entry->site->function, sizeof site->function);
        }
        *(entry->patch != NULL ? &site->begins : &site->ends) |= 1U << entry->trial;
        if (entry->patch == NULL)
            continue;
        ClgPatch *patch = &plan->patches[n_patches++];
        site->n_patches++;
        *patch = entry->patch->patch;
        patch->trial = entry->trial;
        const GByteArray *choices = entry->patch->choices;
        if (choices != NULL) {
            patch->first_choice = n_choices;
            patch->n_choices = choices->len;
            memcpy(plan->choices + n_choices, choices->data, choices->len);
            n_choices += choices->len;
        }
    }
}
