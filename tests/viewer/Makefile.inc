EXTRA_DIST += tests/bench/viewer.py tests/support/desktop.py

if VIEWER
EXTRA_PROGRAMS += bench-viewer-frames
CLEANFILES += bench-viewer-frames
bench_viewer_frames_SOURCES = tests/bench/viewer-frames.c
bench_viewer_frames_CPPFLAGS = $(TIMELINE_CPPFLAGS)
bench_viewer_frames_LDADD = $(TIMELINE_LDADD)

# BENCH_FLAGS: traces to use instead of recording new ones.
PHONY_TARGETS += bench-viewer
bench-viewer: clgantt libclgantt.so clgantt-viewer bench-workload bench-viewer-frames
	$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/viewer.py $(BENCH_FLAGS)
endif
