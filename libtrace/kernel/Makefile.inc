libclgtrace_a_SOURCES += \
	libtrace/capture/exchange/includes.c \
	%D%/bench.c %D%/bench.h \
	%D%/capturing.c %D%/capturing.h \
	%D%/differences.c %D%/differences.h \
	%D%/examine.c %D%/examine.h \
	%D%/local-sizes.c %D%/local-sizes.h \
	%D%/search.c %D%/search.h \
	%D%/file/capture.c %D%/file/capture.h \
	%D%/file/code.c %D%/file/code.h \
	%D%/file/editing.c %D%/file/editing.h \
	%D%/file/load.c \
	%D%/file/origins.c %D%/file/origins.h \
	%D%/file/pieces.c \
	%D%/file/save.c %D%/file/tables.h \
	%D%/lines/faults.c %D%/lines/faults.h \
	%D%/lines/listing.c %D%/lines/listing.h \
	%D%/lines/prices.c %D%/lines/prices.h \
	%D%/lines/requests.c %D%/lines/requests.h \
	%D%/lines/simulator.h \
	%D%/lines/stepping.c %D%/lines/stepping.h \
	%D%/lines/tally.h \
	%D%/replay/build.c %D%/replay/build.h \
	%D%/replay/opencl.c %D%/replay/opencl.h \
	%D%/replay/orders.h \
	%D%/replay/peaks.c %D%/replay/peaks.h \
	%D%/replay/serve.c \
	%D%/replay/stage.c %D%/replay/stage.h \
	%D%/replay/worker.c %D%/replay/worker.h

# LLVM's C functions come from the copy that Oclgrind has loaded, so no other is linked.
if OCLGRIND
recorder_PROGRAMS += libclgantt-oclgrind.so
libclgantt_oclgrind_so_SOURCES = %D%/oclgrind/instructions.c %D%/oclgrind/instructions.h \
	%D%/oclgrind/intrinsics.c %D%/oclgrind/intrinsics.h %D%/oclgrind/plugin.cpp
libclgantt_oclgrind_so_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden $(LLVM_CPPFLAGS)
libclgantt_oclgrind_so_CXXFLAGS = -std=c++17 -fPIC -fvisibility=hidden -fno-rtti \
	$(filter-out -Wstrict-prototypes -Wmissing-prototypes,$(WARNING_CFLAGS))
libclgantt_oclgrind_so_LDFLAGS = $(AM_LDFLAGS) -shared
libclgantt_oclgrind_so_LDADD = -loclgrind
endif
