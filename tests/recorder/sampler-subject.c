/* sampler-subject HOW [ARGUMENT...]: makes life hard for the sampler. Its work is measured in CPU
 * time, so that a busy machine leaves as much to sample. */
#include "kernels/example.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NAMED __attribute__((noinline)) static

enum { N_IDLE_THREADS = 600, STEPS_BETWEEN_READINGS = 200000 };

static cl_platform_id platform;

static double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

#define FOR_SECONDS(seconds) for (double end = cpu_seconds() + (seconds); cpu_seconds() < end;)

NAMED void crunch(double seconds)
{
    FOR_SECONDS(seconds)
    {
        for (volatile int i = 0; i < STEPS_BETWEEN_READINGS; i++) {
        }
    }
}

static void call_opencl(void)
{
    CHECK(clGetPlatformIDs(1, &platform, NULL));
}

NAMED void load_input(void)
{
    crunch(0.3);
}

/* Each of the plug-ins has a function `work`. */
NAMED void take_turns(char **plugins)
{
    for (; *plugins != NULL; plugins++) {
        void *plugin = dlopen(*plugins, RTLD_NOW);
        void (*work)(void) = (void (*)(void))dlsym(plugin, "work");
        printf("%p\n", (void *)work);
        call_opencl();
        FOR_SECONDS(0.25) work();
        call_opencl();
        dlclose(plugin);
    }
}

NAMED void *idle(void *unused)
{
    pause();
    return unused;
}

NAMED void *last_worker(void *unused)
{
    crunch(0.6);
    return unused;
}

NAMED void start_crowd(void)
{
    pthread_t thread;
    for (int i = 0; i < N_IDLE_THREADS; i++)
        pthread_create(&thread, NULL, idle, NULL);
    pthread_create(&thread, NULL, last_worker, NULL);
    pthread_join(thread, NULL);
}

NAMED void ask_questions(void)
{
    cl_device_id device;
    char text[4096];
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    FOR_SECONDS(0.5)
    {
        for (int i = 0; i < 10000; i++)
            clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof text, text, NULL);
    }
}

/* Prints its pid, and works until it gets a line. */
NAMED int work_until_told(void)
{
    printf("%d\n", (int)getpid());
    fflush(stdout);
    crunch(0.1);
    while (getchar() == 'w') {
        getchar();
        crunch(0.3);
        puts("worked");
        fflush(stdout);
    }
    call_opencl();
    return 7;
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    if (strcmp(how, "late") == 0)
        load_input();
    call_opencl();
    if (strcmp(how, "told") == 0)
        return work_until_told();
    if (strcmp(how, "plugins") == 0)
        take_turns(argv + 2);
    else if (strcmp(how, "crowd") == 0)
        start_crowd();
    else if (strcmp(how, "questions") == 0)
        ask_questions();
    else
        crunch(strcmp(how, "exec") == 0 ? 0.05 : 0.4);
    call_opencl();
    if (strcmp(how, "exec") == 0 && argc > 2)
        execv(argv[0], (argv[1] = argv[0], argv + 1));
    return 0;
}
