# The library that `clgantt try` injects; see ../record/Makefile.inc.
recorder_PROGRAMS += libclgantt-try.so
libclgantt_try_so_CFLAGS = $(INJECTED_CFLAGS)
libclgantt_try_so_LDFLAGS = $(INJECTED_LINK_FLAGS)
EXTRA_libclgantt_try_so_DEPENDENCIES = $(INJECTED_INPUTS)
EXTRA_DIST += %D%/.clang-tidy
libclgantt_try_so_SOURCES = \
	%D%/calls/call.c %D%/calls/call.h \
	%D%/calls/command.c %D%/calls/command.h \
	%D%/calls/new-buffers.c %D%/calls/new-buffers.h \
	%D%/checks/access.c %D%/checks/access.h \
	%D%/checks/alarm.c %D%/checks/alarm.h \
	%D%/checks/arrivals.c %D%/checks/arrivals.h \
	%D%/checks/frees.c \
	%D%/checks/guard.c %D%/checks/guard.h \
	%D%/checks/open-maps.c %D%/checks/open-maps.h \
	%D%/checks/other-threads.c %D%/checks/other-threads.h \
	%D%/checks/stakes.c %D%/checks/stakes.h \
	%D%/checks/system-calls.c %D%/checks/system-calls.h \
	%D%/checks/watch.c %D%/checks/watch.h \
	%D%/handlers/builds.c \
	%D%/handlers/every-call.c \
	%D%/handlers/host-memory.c \
	%D%/handlers/maps.c \
	%D%/handlers/transfers.c \
	%D%/handlers/waits.c \
	%D%/plan/plan.h \
	%D%/remedies/buffer-flags.c \
	%D%/remedies/build-options.c \
	%D%/remedies/drop-event.c \
	%D%/remedies/fill.c \
	%D%/remedies/flush.c \
	%D%/remedies/invalidate-map.c \
	%D%/remedies/keep-binary.c \
	%D%/remedies/kept-objects.c %D%/remedies/kept-objects.h \
	%D%/remedies/local-size.c \
	%D%/remedies/own-queue.c \
	%D%/remedies/pin.c \
	%D%/remedies/remedies.h \
	%D%/remedies/remove-wait.c \
	%D%/remedies/reuse.c \
	%D%/remedies/skip-transfer.c \
	%D%/remedies/sleep-in-polls.c
