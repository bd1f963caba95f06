FUZZ_SECONDS = 60
FUZZ_TARGETS = trace spool

fuzz_sources = %D%/exercise.c %D%/exercise.h
EXTRA_PROGRAMS += %D%/fuzz-trace
%C%_fuzz_trace_SOURCES = %D%/fuzz-trace.c $(fuzz_sources)
%C%_fuzz_trace_LDADD = $(TRACE_LIBS)
%C%_fuzz_trace_LDFLAGS = -fsanitize=fuzzer

EXTRA_PROGRAMS += %D%/fuzz-spool
%C%_fuzz_spool_SOURCES = %D%/fuzz-spool.c $(fuzz_sources)
%C%_fuzz_spool_LDADD = $(TRACE_LIBS)
%C%_fuzz_spool_LDFLAGS = -fsanitize=fuzzer

EXTRA_DIST += %D%/fuzz
PHONY_TARGETS += fuzz
fuzz: all tests/store/make-sample
	$(srcdir)/%D%/fuzz $(srcdir) $(FUZZ_SECONDS) $(FUZZ_TARGETS)
