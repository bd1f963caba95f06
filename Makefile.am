# One Makefile builds everything; each folder adds its part in a Makefile.inc.

# Dependencies' headers count as system headers, which keeps our warnings out of them.
system_headers = $(patsubst -I%,-isystem %,$(1))
relative_path = $(shell realpath -ms --relative-to='$(1)' '$(2)')

AM_CPPFLAGS = -include config.h -I$(srcdir) \
	$(call system_headers,$(OPENCL_CFLAGS) $(CORE_CFLAGS) $(XXHASH_CFLAGS)) \
	-DCLG_BINDIR='"$(bindir)"' \
	-DCLG_LIBDIR_FROM_BINDIR='"$(call relative_path,$(bindir),$(libdir))"' \
	-DCLG_BINDIR_FROM_LIBDIR='"$(call relative_path,$(libdir),$(bindir))"'
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
check_LIBRARIES =
dist_man_MANS =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE
PHONY_TARGETS =
.PHONY: $(PHONY_TARGETS)

# Everything under libtrace but the recorder. Programs link it with $(TRACE_LIBS).
noinst_LIBRARIES = libclgtrace.a
libclgtrace_a_SOURCES =
TRACE_LIBS = libclgtrace.a $(CORE_LIBS) -liberty -lm

include libtrace/model/Makefile.inc
include libtrace/drivers/Makefile.inc
include libtrace/record/Makefile.inc
include libtrace/job/Makefile.inc
include libtrace/trial/Makefile.inc
include libtrace/capture/Makefile.inc
include libtrace/inspect/Makefile.inc
include libtrace/sampler/Makefile.inc
include libtrace/ingest/Makefile.inc
include libtrace/analysis/Makefile.inc
include libtrace/summary/Makefile.inc
include libtrace/overview/Makefile.inc
include libtrace/digest/Makefile.inc
include libtrace/compare/Makefile.inc
include libtrace/store/Makefile.inc
include libtrace/files/Makefile.inc
include libtrace/kernel/Makefile.inc
include cli/Makefile.inc
include cli/try/Makefile.inc
include viewer/Makefile.inc
include kernels/Makefile.inc
include tests/Makefile.inc
include docs/Makefile.inc
include packaging/Makefile.inc
