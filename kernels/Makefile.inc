# FILE.cl becomes an object that holds its text as `const char FILE_cl[]`.
%-cl.o: %.cl
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { echo 'const char $(subst -,_,$(*F))_cl[] ='; \
		sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' $<; echo ';'; } | $(CC) $(CFLAGS) -x c -c -o $@ -

# Findings name lines, so these programs always have debug information.
EXAMPLE_CFLAGS = $(AM_CFLAGS) -g
EXAMPLE_LIBS = libexample.a $(OPENCL_LIBS) -lm

noinst_LIBRARIES += libexample.a
libexample_a_CFLAGS = $(EXAMPLE_CFLAGS)
libexample_a_SOURCES = %D%/example.c %D%/example.h %D%/stream.c %D%/stream.h
libexample_a_LIBADD = %D%/oscillators-cl.o %D%/stream-cl.o
EXTRA_DIST += %D%/oscillators.cl %D%/stream.cl
CLEANFILES += $(libexample_a_LIBADD)

noinst_PROGRAMS += example-take-turns
example_take_turns_SOURCES = %D%/take-turns.c
example_take_turns_CFLAGS = $(EXAMPLE_CFLAGS)
example_take_turns_LDADD = $(EXAMPLE_LIBS)

noinst_PROGRAMS += example-wait-in-loop
example_wait_in_loop_SOURCES = %D%/wait-in-loop.c
example_wait_in_loop_CFLAGS = $(EXAMPLE_CFLAGS)
example_wait_in_loop_LDADD = $(EXAMPLE_LIBS)

noinst_PROGRAMS += example-eight-queues
example_eight_queues_SOURCES = %D%/eight-queues.c
example_eight_queues_CFLAGS = $(EXAMPLE_CFLAGS)
example_eight_queues_LDADD = $(EXAMPLE_LIBS)

noinst_PROGRAMS += example-concurrent-kernels
example_concurrent_kernels_SOURCES = %D%/concurrent-kernels.c
example_concurrent_kernels_CFLAGS = $(EXAMPLE_CFLAGS)
example_concurrent_kernels_LDADD = $(EXAMPLE_LIBS)

noinst_PROGRAMS += example-host-thread
example_host_thread_SOURCES = %D%/host-thread.c
example_host_thread_CFLAGS = $(EXAMPLE_CFLAGS)
example_host_thread_LDADD = $(EXAMPLE_LIBS)
