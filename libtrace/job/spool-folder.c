#include "libtrace/job/spool-folder.h"

#include "libtrace/model/error.h"
#include "libtrace/model/words.h"
#include "libtrace/spool/control.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *clg_spool_folder_of(const char *trace)
{
    return g_strconcat(trace, CLG_SPOOL_SUFFIX, NULL);
}

int clg_open_regular(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return -1;
    errno = EINVAL;
    return S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
}

char **clg_spool_list(const char *folder)
{
    g_autoptr(GPtrArray) paths = clg_words_new();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_suffix(name, CLG_SPOOL_SUFFIX))
            clg_words_add(paths, path);
    }
    return clg_words_end(paths);
}

/* The version of a file that is no spool, or has no header yet, counts as ours. */
static uint32_t version_of(const char *path)
{
    uint32_t start[2];
    int fd = clg_open_regular(path);
    bool has_header = read(fd, start, sizeof start) == sizeof start && start[0] == CLG_SPOOL_MAGIC;
    close(fd);
    return has_header ? start[1] : CLG_SPOOL_VERSION;
}

bool clg_spool_check_version(const char *folder, GError **error)
{
    g_auto(GStrv) paths = clg_spool_list(folder);
    for (char **path = paths; *path != NULL; path++) {
        uint32_t version = version_of(*path);
        if (version == CLG_SPOOL_VERSION)
            continue;
        g_set_error(error, CLG_ERROR, CLG_ERROR_NEWER_FORMAT,
                    "%s is from another release and is left untouched; 'clgantt report' of %s "
                    "can finish it",
                    folder, version == 1 ? "release 0.1.0 (commit 3ca094e)" : "a newer release");
        return false;
    }
    return true;
}

char *clg_samples_path(const char *spool_path, uint32_t number)
{
    int stem = (int)(strlen(spool_path) - strlen(CLG_SPOOL_SUFFIX));
    return number == 0 ? g_strdup_printf("%.*s" CLG_SAMPLES_SUFFIX, stem, spool_path)
                       : g_strdup_printf("%.*s" CLG_SAMPLES_SUFFIX ".%u", stem, spool_path, number);
}

static int compare_numbers(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

GArray *clg_samples_list(const char *spool_path)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree char *first = clg_samples_path(spool_path, 0);
    g_autofree char *folder = g_path_get_dirname(first);
    g_autofree char *stem = g_path_get_basename(first);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        if (!g_str_has_prefix(name, stem))
            continue;
        const char *rest = name + strlen(stem);
        uint32_t number = *rest != '\0' ? (uint32_t)g_ascii_strtoull(rest + 1, NULL, 10) : 0;
        g_array_append_val(numbers, number);
    }
    g_array_sort(numbers, compare_numbers);
    return numbers;
}

char *clg_ending_path(const char *spool_path)
{
    int stem = (int)(strlen(spool_path) - strlen(CLG_SPOOL_SUFFIX));
    return g_strdup_printf("%.*s" CLG_ENDING_SUFFIX, stem, spool_path);
}

char *clg_spool_first_file_of(const char *folder, pid_t pid)
{
    g_autofree char *name = g_strdup_printf("%d-0" CLG_SPOOL_SUFFIX, (int)pid);
    return g_build_filename(folder, name, NULL);
}

void clg_spool_remove_samples(const char *spool_path)
{
    g_autoptr(GArray) numbers = clg_samples_list(spool_path);
    for (guint i = 0; i < numbers->len; i++) {
        g_autofree char *path = clg_samples_path(spool_path, g_array_index(numbers, uint32_t, i));
        unlink(path);
    }
}

void clg_spool_remove_process(const char *path)
{
    g_autofree char *ending = clg_ending_path(path);
    unlink(path);
    unlink(ending);
    clg_spool_remove_samples(path);
}

ClgSpoolHeader *clg_spool_map_header(const char *path, bool to_write)
{
    int fd = open(path, (to_write ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    ClgSpoolHeader *header = MAP_FAILED;
    uint32_t magic = 0;
    if (lseek(fd, 0, SEEK_END) >= CLG_SPOOL_GRANULE &&
        pread(fd, &magic, sizeof magic, 0) == sizeof magic && magic == CLG_SPOOL_MAGIC)
        header =
            mmap(NULL, sizeof *header, PROT_READ | (to_write ? PROT_WRITE : 0), MAP_SHARED, fd, 0);
    close(fd);
    return header != MAP_FAILED ? header : NULL;
}

void clg_spool_unmap_header(const ClgSpoolHeader *header)
{
    munmap((void *)header, sizeof *header);
}

static char *aside_of(const char *folder)
{
    return g_strconcat(folder, ".removed", NULL);
}

static bool belongs_in_spool(const char *name)
{
    return g_str_has_suffix(name, CLG_SPOOL_SUFFIX) || g_str_has_suffix(name, CLG_ENDING_SUFFIX) ||
           strstr(name, CLG_SAMPLES_SUFFIX) != NULL ||
           strstr(name, CLG_KEPT_MODULE_SUFFIX) != NULL || strcmp(name, CLG_CONTROL_NAME) == 0 ||
           strcmp(name, CLG_SPOOL_LOCK_NAME) == 0;
}

static void remove_folder(const char *folder)
{
    if (g_file_test(folder, G_FILE_TEST_IS_SYMLINK)) {
        unlink(folder);
        return;
    }
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (belongs_in_spool(name))
            unlink(path);
    }
    rmdir(folder);
}

void clg_spool_remove_set_aside(const char *folder)
{
    g_autofree char *aside = aside_of(folder);
    if (g_file_test(aside, G_FILE_TEST_IS_DIR))
        remove_folder(aside);
}

bool clg_spool_set_aside(const char *folder)
{
    g_autofree char *aside = aside_of(folder);
    clg_spool_remove_set_aside(folder);
    if (rename(folder, aside) == 0)
        return true;
    remove_folder(folder);
    return false;
}

void clg_spool_put_back(const char *folder)
{
    g_autofree char *aside = aside_of(folder);
    remove_folder(folder);
    rename(aside, folder);
}

void clg_spool_remove(const char *folder)
{
    if (clg_spool_set_aside(folder))
        clg_spool_remove_set_aside(folder);
}
