/* What shares work between cores. */
#include "libtrace/model/tasks.h"

/* NOLINTNEXTLINE(misc-no-recursion): the depth falls */
static void *count_leaves(void *depth)
{
    if (depth == NULL)
        return GUINT_TO_POINTER(1);
    void *less = GUINT_TO_POINTER(GPOINTER_TO_UINT(depth) - 1);
    g_autoptr(ClgTask) left = clg_task_offer(count_leaves, less);
    g_autoptr(ClgTask) right = clg_task_offer(count_leaves, less);
    guint count = GPOINTER_TO_UINT(clg_task_await(right));
    return GUINT_TO_POINTER(count + GPOINTER_TO_UINT(clg_task_await(left)));
}

static void test_tasks_within_tasks_from_several_threads(void)
{
    enum { N_THREADS = 4, DEPTH = 8 };
    GThread *threads[N_THREADS];
    for (int i = 0; i < N_THREADS; i++)
        threads[i] = g_thread_new("owner", count_leaves, GUINT_TO_POINTER(DEPTH));
    for (int i = 0; i < N_THREADS; i++)
        g_assert_cmpuint(GPOINTER_TO_UINT(g_thread_join(threads[i])), ==, 1 << DEPTH);
}

static void mark_share(ClgShare share)
{
    g_assert_cmpuint(share.number, <, CLG_MOST_SHARES);
    for (uint32_t i = share.first; i < share.past; i++)
        ((uint8_t *)share.data)[i] += (uint8_t)(CLG_MOST_SHARES + share.number);
}

static void test_shares_tile_the_range_in_order(void)
{
    for (uint32_t count = 0; count < 1000000; count = count * 3 + 1) {
        g_autofree uint8_t *marks = g_malloc0(count + 1);
        clg_work_in_shares(count, mark_share, marks);
        for (uint32_t i = 0; i < count; i++)
            g_assert_true(marks[i] / CLG_MOST_SHARES == 1 && (i == 0 || marks[i] >= marks[i - 1]));
        g_assert_cmpuint(marks[count], ==, 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tasks/nested", test_tasks_within_tasks_from_several_threads);
    g_test_add_func("/tasks/shares", test_shares_tile_the_range_in_order);
    return g_test_run();
}
