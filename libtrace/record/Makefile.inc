# An injected library is a plain shared object, which is preloaded and never linked against. It is
# the sources of one mode (see dispatch/mode.h), built with the three INJECTED variables.
# -static-libgcc: a preloaded libgcc_s would displace a newer one that the program brings.
# -z nodelete: loaders unload their layers, but exit handlers and held events point into this one.
# -z now: binding a function at its first call takes kilobytes of a stack that may be small.
# --wrap: see base/unwind.c.
# --whole-archive: nothing in a mode refers to the entry points and the constructors.
INJECTED_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden -fasynchronous-unwind-tables
INJECTED_LINK_FLAGS = $(AM_LDFLAGS) -shared -static-libgcc -Wl,-z,nodelete,-z,now \
	-Wl,--wrap=_Unwind_Find_FDE -Wl,--version-script=$(srcdir)/%D%/exports.map \
	-Wl,--whole-archive,libclginject.a,--no-whole-archive
INJECTED_INPUTS = libclginject.a %D%/exports.map
EXTRA_DIST += %D%/exports.map %D%/.clang-tidy

noinst_LIBRARIES += libclginject.a
libclginject_a_CFLAGS = $(INJECTED_CFLAGS)
libclginject_a_SOURCES = \
	libtrace/drivers/build-options.c libtrace/drivers/traits.c \
	libtrace/spool/python-layout.c libtrace/spool/task-id.c libtrace/spool/utf8.c \
	%D%/base/attributes.h \
	%D%/base/linker.c %D%/base/linker.h \
	%D%/base/per-thread.c %D%/base/per-thread.h \
	%D%/base/proc-file.c %D%/base/proc-file.h \
	%D%/base/process.c %D%/base/process.h \
	%D%/base/ranges.c %D%/base/ranges.h \
	%D%/base/readable.c %D%/base/readable.h \
	%D%/base/table.c %D%/base/table.h \
	%D%/base/unwind.c %D%/base/unwind.h \
	%D%/base/warning.c %D%/base/warning.h \
	%D%/routes/api.c %D%/routes/api.def %D%/routes/api.h \
	%D%/routes/invocation.h \
	%D%/routes/own-time.c %D%/routes/own-time.h \
	%D%/routes/plain.c \
	%D%/routes/route.c %D%/routes/route.h \
	%D%/routes/spare-stack.c %D%/routes/spare-stack.h \
	%D%/objects/command.c %D%/objects/command.h \
	%D%/objects/command-buffers.c \
	%D%/objects/host-region.h \
	%D%/objects/kernels.c %D%/objects/kernels.h \
	%D%/objects/launch.c \
	%D%/objects/mappings.c \
	%D%/objects/memory.c \
	%D%/objects/objects.h \
	%D%/objects/ownership.c %D%/objects/ownership.h \
	%D%/objects/platforms.c \
	%D%/objects/programs.c \
	%D%/objects/queues.c \
	%D%/objects/reach.c %D%/objects/reach.h \
	%D%/objects/samplers.c \
	%D%/objects/svm.c \
	%D%/sites/modules.c %D%/sites/modules.h \
	%D%/sites/python.c %D%/sites/python.h \
	%D%/sites/sites.c %D%/sites/sites.h \
	%D%/sites/stack-cache.c %D%/sites/stack-cache.h \
	%D%/dispatch/default-handlers.c \
	%D%/dispatch/defaults.c \
	%D%/dispatch/dlsym-hook.c \
	%D%/dispatch/enqueue.c \
	%D%/dispatch/entries.c %D%/dispatch/entries.h \
	%D%/dispatch/layer.c %D%/dispatch/layer.h \
	%D%/dispatch/mode.h

recorderdir = $(libdir)
recorder_PROGRAMS = libclgantt.so
libclgantt_so_CFLAGS = $(INJECTED_CFLAGS)
libclgantt_so_LDFLAGS = $(INJECTED_LINK_FLAGS)
EXTRA_libclgantt_so_DEPENDENCIES = $(INJECTED_INPUTS)
libclgantt_so_SOURCES = \
	libtrace/spool/control.c libtrace/spool/kept-modules.c libtrace/spool/output-name.c \
	libtrace/spool/variables.c libtrace/model/amount.c \
	%D%/recording/admission.c \
	%D%/recording/backlog.c %D%/recording/backlog.h \
	%D%/recording/builds.c \
	%D%/recording/call-state.h \
	%D%/recording/calls.c %D%/recording/calls.h \
	%D%/recording/chunks.c %D%/recording/chunks.h \
	%D%/recording/commands.c \
	%D%/recording/contents.c %D%/recording/contents.h \
	%D%/recording/definitions.c %D%/recording/definitions.h \
	%D%/recording/departure.c \
	%D%/recording/detached-ingest.c %D%/recording/detached-ingest.h \
	%D%/recording/events.c %D%/recording/events.h \
	%D%/recording/exit.c %D%/recording/exit.h \
	%D%/recording/harvest.c %D%/recording/harvest.h \
	%D%/recording/host-memory.c %D%/recording/host-memory.h \
	%D%/recording/in-flight.c %D%/recording/in-flight.h \
	%D%/recording/lasting-records.c %D%/recording/lasting-records.h \
	%D%/recording/lives.c %D%/recording/lives.h \
	%D%/recording/nvtx.c %D%/recording/nvtx.h \
	%D%/recording/object-records.c \
	%D%/recording/pairing.c %D%/recording/pairing.h \
	%D%/recording/pause.c %D%/recording/pause.h \
	%D%/recording/poll-span.c %D%/recording/poll-span.h \
	%D%/recording/profiling.c %D%/recording/profiling.h \
	%D%/recording/runtime-threads.c %D%/recording/runtime-threads.h \
	%D%/recording/sampling.c %D%/recording/sampling.h \
	%D%/recording/session.c %D%/recording/session.h \
	%D%/recording/settings.c %D%/recording/settings.h \
	%D%/recording/site-records.c \
	%D%/recording/spool-file.c %D%/recording/spool-file.h \
	%D%/recording/text.c %D%/recording/text.h \
	%D%/recording/transfer.c %D%/recording/transfer.h \
	%D%/recording/writer.c %D%/recording/writer.h
