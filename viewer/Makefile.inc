if VIEWER
# Layout, drawing and hit testing, with no display. Programs link it with $(TIMELINE_LDADD).
noinst_LIBRARIES += libclgtimeline.a
TIMELINE_CPPFLAGS = $(AM_CPPFLAGS) $(call system_headers,$(TIMELINE_CFLAGS))
TIMELINE_LDADD = libclgtimeline.a $(TRACE_LIBS) $(TIMELINE_LIBS)
libclgtimeline_a_CPPFLAGS = $(TIMELINE_CPPFLAGS)
libclgtimeline_a_SOURCES = \
	%D%/timeline/canvas.c %D%/timeline/canvas.h \
	%D%/timeline/draw-frame.c \
	%D%/timeline/draw-overlay.c \
	%D%/timeline/draw-private.h \
	%D%/timeline/draw-rows.c \
	%D%/timeline/draw-slices.c \
	%D%/timeline/draw.c %D%/timeline/draw.h \
	%D%/timeline/facts.c %D%/timeline/facts.h \
	%D%/timeline/lanes-private.h \
	%D%/timeline/lanes.c %D%/timeline/lanes.h \
	%D%/timeline/losses.c \
	%D%/timeline/marks.c %D%/timeline/marks.h \
	%D%/timeline/picture.c %D%/timeline/picture.h \
	%D%/timeline/select.c %D%/timeline/select.h \
	%D%/timeline/shares.c \
	%D%/timeline/theme.c %D%/timeline/theme.h \
	%D%/timeline/timeline.c %D%/timeline/timeline.h \
	%D%/timeline/trace.c %D%/timeline/trace.h \
	%D%/timeline/track.c %D%/timeline/track.h

bin_PROGRAMS += clgantt-render
clgantt_render_CPPFLAGS = $(TIMELINE_CPPFLAGS)
clgantt_render_LDADD = $(TIMELINE_LDADD)
clgantt_render_SOURCES = %D%/render/main.c %D%/render/options.c %D%/render/options.h
endif
