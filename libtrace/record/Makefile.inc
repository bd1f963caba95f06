# The recorder is a plain shared object, which is preloaded and never linked against.
# -static-libgcc: a preloaded libgcc_s would displace a newer one that the program brings.
# -z nodelete: loaders unload their layers, but exit handlers and held events point into this one.
# -z now: binding a function at its first call takes kilobytes of a stack that may be small.
# --wrap: see unwind.c.
recorderdir = $(libdir)
recorder_PROGRAMS = libclgantt.so
libclgantt_so_CFLAGS = $(AM_CFLAGS) $(XXHASH_CFLAGS) \
	-fPIC -fvisibility=hidden -fasynchronous-unwind-tables
libclgantt_so_LDFLAGS = $(AM_LDFLAGS) -shared -static-libgcc -Wl,-z,nodelete,-z,now \
	-Wl,--wrap=_Unwind_Find_FDE -Wl,--version-script=$(srcdir)/%D%/exports.map
EXTRA_libclgantt_so_DEPENDENCIES = %D%/exports.map
EXTRA_DIST += %D%/exports.map %D%/.clang-tidy
libclgantt_so_SOURCES = \
	libtrace/drivers/traits.c libtrace/spool/output-name.c libtrace/spool/python-layout.c \
	libtrace/spool/control.c libtrace/spool/utf8.c \
	%D%/api.c %D%/api.def %D%/api.h \
	%D%/argument-history.c %D%/argument-history.h \
	%D%/attributes.h \
	%D%/backlog.c %D%/backlog.h \
	%D%/chunks.c %D%/chunks.h \
	%D%/command-buffers.c \
	%D%/command.c %D%/command.h \
	%D%/definitions.c %D%/definitions.h \
	%D%/departure.c %D%/departure.h \
	%D%/contents.c %D%/contents.h \
	%D%/detached-ingest.c %D%/detached-ingest.h \
	%D%/dlsym-hook.c \
	%D%/enqueue.c \
	%D%/entries.c \
	%D%/events.c \
	%D%/harvest.c %D%/harvest.h \
	%D%/host-region.c %D%/host-region.h \
	%D%/in-flight.c %D%/in-flight.h \
	%D%/invocation.c %D%/invocation.h \
	%D%/kernels.c %D%/kernels.h \
	%D%/launch.c \
	%D%/mappings.c \
	%D%/memory.c \
	%D%/modules.c %D%/modules.h \
	%D%/nvtx.c %D%/nvtx.h \
	%D%/objects.h \
	%D%/own-time.c %D%/own-time.h \
	%D%/ownership.c %D%/ownership.h \
	%D%/pairing.c %D%/pairing.h \
	%D%/pause.c %D%/pause.h \
	%D%/platforms.c \
	%D%/poll-span.c %D%/poll-span.h \
	%D%/programs.c \
	%D%/python.c %D%/python.h \
	%D%/queues.c \
	%D%/ranges.c %D%/ranges.h \
	%D%/reach.c %D%/reach.h \
	%D%/route.c %D%/route.h \
	%D%/runtime-threads.c %D%/runtime-threads.h \
	%D%/sampling.c %D%/sampling.h \
	%D%/session.c %D%/session.h \
	%D%/sites.c %D%/sites.h \
	%D%/spare-stack.c %D%/spare-stack.h \
	%D%/spool-file.c %D%/spool-file.h \
	%D%/stack-cache.c %D%/stack-cache.h \
	%D%/svm.c \
	%D%/table.c %D%/table.h \
	%D%/text.c %D%/text.h \
	%D%/transfer.c \
	%D%/unwind.c %D%/unwind.h \
	%D%/warning.c %D%/warning.h \
	%D%/writer.c %D%/writer.h
