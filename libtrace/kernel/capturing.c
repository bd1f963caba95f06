#include "libtrace/kernel/capturing.h"

#include "libtrace/files/scratch.h"
#include "libtrace/kernel/file/origins.h"
#include "libtrace/model/error.h"
#include "libtrace/model/words.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_NAMES_LISTED = 12 };

bool clg_capturing_begin(ClgCapturing *capturing, GError **error)
{
    capturing->folder = clg_scratch_new("capture", error);
    g_autofree char *preload =
        capturing->folder != NULL
            ? clg_scratch_preload(capturing->folder, "libclgantt-capture.so", error)
            : NULL;
    if (preload == NULL)
        return false;
    /* These two libraries would load binaries from caches of their own, and those have no lines. */
    g_autoptr(GPtrArray) variables = clg_words_new();
    clg_words_add_all(variables, (const char *[]){"LD_PRELOAD", preload, CLG_CAPTURE_VARIABLE,
                                                  capturing->folder, "PYOPENCL_NO_CACHE", "1",
                                                  "OPENCV_OPENCL_CACHE_ENABLE", "0", NULL});
    capturing->variables = clg_words_end(variables);
    g_autofree char *path = g_build_filename(capturing->folder, CLG_REQUEST_NAME, NULL);
    /* The room is taken now, since a write to a mapping on a full disk would kill the program. */
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    void *mapped =
        file >= 0 && (errno = posix_fallocate(file, 0, sizeof *capturing->request)) == 0
            ? mmap(NULL, sizeof *capturing->request, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    if (mapped == MAP_FAILED)
        g_set_error(error, CLG_ERROR, CLG_ERROR_IO, "cannot write %s: %s", path, g_strerror(errno));
    else
        capturing->request = mapped;
    if (file >= 0)
        close(file);
    return capturing->request != NULL;
}

void clg_capturing_end(ClgCapturing *capturing)
{
    if (capturing->request != NULL)
        munmap(capturing->request, sizeof *capturing->request);
    g_clear_pointer(&capturing->folder, clg_scratch_remove);
    g_strfreev(capturing->variables);
}

void clg_capturing_want(ClgCapturing *capturing, const char *kernel, uint64_t number)
{
    ClgWantedLaunch *wanted = &capturing->request->wanted[capturing->request->n_wanted++];
    g_strlcpy(wanted->kernel, kernel, sizeof wanted->kernel);
    wanted->number = number;
}

/* Counting only launches of its size still finds it where a program tunes itself first. */
void clg_capturing_want_like(ClgCapturing *capturing, const ClgModel *model, ClgIndex command)
{
    const ClgShape *shape = clg_command_shape(model, command);
    uint64_t number = 0;
    for (ClgIndex i = 0; i <= command; i++) {
        const ClgShape *other = clg_command_shape(model, i);
        number += other->name == shape->name &&
                  memcmp(other->global, shape->global, sizeof shape->global) == 0;
    }
    clg_capturing_want(capturing, shape->name, number);
    memcpy(capturing->request->wanted[capturing->request->n_wanted - 1].global, shape->global,
           sizeof shape->global);
}

/* Each name once. They lie in the list. */
static GPtrArray *read_names(ClgNameList *list)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    list->text[sizeof list->text - 1] = '\0';
    for (char *at = list->text; at < list->text + MIN(list->size, sizeof list->text);
         at += strlen(at) + 1) {
        if (*at != '\0' && g_hash_table_add(seen, at))
            g_ptr_array_add(names, at);
    }
    return names;
}

static const char *explain_absence(ClgCaptureRequest *request, const ClgWantedLaunch *wanted)
{
    if (wanted->refusal[0] != '\0')
        return clg_phrase("%.*s", (int)sizeof wanted->refusal, wanted->refusal);
    if (wanted->n_seen >= wanted->number)
        return "the program ended during that launch";
    if (wanted->global[0] != 0)
        return "the program made other launches in its second run; choose one with --kernel and "
               "--launch";
    if (wanted->n_seen > 0)
        return clg_phrase("it was launched only %s", clg_phrase_counted(wanted->n_seen, "time"));
    g_autoptr(GPtrArray) names = read_names(&request->kernels);
    if (names->len == 0)
        return "the program launched no kernel";
    bool has_more = names->len > MOST_NAMES_LISTED;
    g_ptr_array_set_size(names, (int)MIN(names->len, MOST_NAMES_LISTED));
    g_ptr_array_add(names, NULL);
    return clg_phrase("it was never launched; there are %s%s",
                      clg_phrase_take(g_strjoinv(", ", (char **)names->pdata)),
                      has_more ? " and more" : "");
}

ClgCapture *clg_capturing_collect(const ClgCapturing *capturing, uint32_t index, GError **error)
{
    const ClgWantedLaunch *wanted = &capturing->request->wanted[index];
    if (!wanted->is_saved) {
        clg_refuse_usage(error, "%s", explain_absence(capturing->request, wanted));
        return NULL;
    }
    g_autofree char *path = g_strdup_printf("%s/" CLG_LAUNCH_NAME, capturing->folder, index);
    ClgCapture *capture = clg_capture_read_pieces(path, wanted->kernel, error);
    unlink(path);
    if (capture != NULL) {
        g_autoptr(GPtrArray) opened = read_names(&capturing->request->opened_files);
        clg_code_find_origins(capture->code, opened);
    }
    return capture;
}

ClgIndex clg_find_typical_launch(const ClgSummary *summary, const ClgShape *example)
{
    const ClgModel *model = summary->model;
    const ClgStatistics *sizes = clg_summary_kernels(summary);
    ClgIndex index = 0;
    while (sizes->groups[index].count == 0 ||
           !clg_shapes_share_kernel(&model->shapes[sizes->groups[index].example], example))
        index++;
    const ClgGroup *group = &sizes->groups[index];
    /* Launches of one size may still do very different work, and then the long ones matter. */
    ClgTime least_ns =
        (ClgTime)MAX((double)group->p25_ns, MIN(group->mean_ns, (double)group->max_ns) * 0.75);
    ClgTime most_ns = MAX(group->p75_ns, 2 * least_ns);
    ClgIndex longest = CLG_NONE;
    ClgTime longest_ns = -1;
    /* The first launch often has its data all zeros. */
    bool is_first = group->count > 2;
    for (ClgIndex i = 0; i < model->n_commands; i++) {
        const ClgCommand *command = &model->commands[i];
        if (sizes->group_of[command->shape] != index)
            continue;
        ClgTime ns = clg_command_has_times(command) ? command->end_ns - command->start_ns : 0;
        if (!is_first && ns >= least_ns && ns <= most_ns)
            return i;
        is_first = false;
        longest = ns > longest_ns ? i : longest;
        longest_ns = MAX(longest_ns, ns);
    }
    return longest;
}
