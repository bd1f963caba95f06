viewer_scripts = %D%/test_agreement.py %D%/test_leads.py %D%/test_parts.py %D%/test_recording.py \
	%D%/test_render.py %D%/test_small_screen.py %D%/test_trying.py %D%/test_window.py
EXTRA_DIST += tests/bench/viewer.py tests/support/desktop.py %D%/traces.py %D%/window_case.py \
	$(viewer_scripts)

if VIEWER
check_LIBRARIES += libscenes.a
libscenes_a_SOURCES = %D%/scenes.c %D%/scenes.h
libscenes_a_CPPFLAGS = $(TIMELINE_CPPFLAGS)
SCENE_LDADD = libscenes.a libsimulator.a $(TIMELINE_LDADD)

timeline_tests = %D%/test-drawing %D%/test-host-lanes %D%/test-layout %D%/test-tracks
check_PROGRAMS += $(timeline_tests) %D%/drag-source
TESTS += $(timeline_tests) $(viewer_scripts)
%C%_drag_source_CPPFLAGS = $(AM_CPPFLAGS) $(call system_headers,$(VIEWER_CFLAGS))
%C%_drag_source_LDADD = $(VIEWER_LIBS)
%C%_test_host_lanes_CPPFLAGS = $(TIMELINE_CPPFLAGS)
%C%_test_host_lanes_LDADD = $(SCENE_LDADD)
%C%_test_drawing_CPPFLAGS = $(TIMELINE_CPPFLAGS)
%C%_test_drawing_LDADD = $(SCENE_LDADD)
%C%_test_layout_CPPFLAGS = $(TIMELINE_CPPFLAGS)
%C%_test_layout_LDADD = $(SCENE_LDADD)
%C%_test_tracks_CPPFLAGS = $(TIMELINE_CPPFLAGS)
%C%_test_tracks_LDADD = $(SCENE_LDADD)

EXTRA_PROGRAMS += bench-viewer-frames
CLEANFILES += bench-viewer-frames
bench_viewer_frames_SOURCES = tests/bench/viewer-frames.c
bench_viewer_frames_CPPFLAGS = $(TIMELINE_CPPFLAGS)
bench_viewer_frames_LDADD = $(TIMELINE_LDADD)

# BENCH_FLAGS: traces to use instead of recording new ones.
PHONY_TARGETS += bench-viewer
bench-viewer: clgantt libclgantt.so clgantt-viewer bench-workload bench-viewer-frames service
	$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/viewer.py $(BENCH_FLAGS)
endif
