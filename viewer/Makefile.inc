if VIEWER
# Layout, drawing and hit testing, with no display. Programs link it with $(TIMELINE_LDADD).
noinst_LIBRARIES += libclgtimeline.a
TIMELINE_CPPFLAGS = $(AM_CPPFLAGS) $(call system_headers,$(TIMELINE_CFLAGS))
TIMELINE_LDADD = libclgtimeline.a $(TRACE_LIBS) $(TIMELINE_LIBS)
libclgtimeline_a_CPPFLAGS = $(TIMELINE_CPPFLAGS)
libclgtimeline_a_SOURCES = \
	%D%/timeline/canvas.c %D%/timeline/canvas.h \
	%D%/timeline/draw-frame.c \
	%D%/timeline/draw-host.c \
	%D%/timeline/draw-names.c \
	%D%/timeline/draw-overlay.c \
	%D%/timeline/draw-private.h \
	%D%/timeline/draw-rows.c \
	%D%/timeline/draw-slices.c \
	%D%/timeline/draw.c %D%/timeline/draw.h \
	%D%/timeline/fact-list.c \
	%D%/timeline/facts-of-host.c \
	%D%/timeline/facts-of-span.c \
	%D%/timeline/facts-private.h \
	%D%/timeline/facts.c %D%/timeline/facts.h \
	%D%/timeline/flame-graph.c %D%/timeline/flame-graph.h \
	%D%/timeline/flame.c %D%/timeline/flame.h \
	%D%/timeline/hit.c \
	%D%/timeline/host-lanes.c \
	%D%/timeline/lanes-private.h \
	%D%/timeline/lanes.c %D%/timeline/lanes.h \
	%D%/timeline/layout.c \
	%D%/timeline/marks.c %D%/timeline/marks.h \
	%D%/timeline/picture.c %D%/timeline/picture.h \
	%D%/timeline/select-private.h \
	%D%/timeline/select.c %D%/timeline/select.h \
	%D%/timeline/shares.c \
	%D%/timeline/theme.c %D%/timeline/theme.h \
	%D%/timeline/timeline.c %D%/timeline/timeline.h \
	%D%/timeline/trace.c %D%/timeline/trace.h

bin_PROGRAMS += clgantt-render
clgantt_render_CPPFLAGS = $(TIMELINE_CPPFLAGS)
clgantt_render_LDADD = $(TIMELINE_LDADD)
clgantt_render_SOURCES = %D%/render/main.c %D%/render/options.c %D%/render/options.h

bin_PROGRAMS += clgantt-viewer
VIEWER_VERSIONS = -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74 \
	-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8 -DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8 \
	-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2 -DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2
clgantt_viewer_CPPFLAGS = $(AM_CPPFLAGS) $(call system_headers,$(VIEWER_CFLAGS)) $(VIEWER_VERSIONS)
clgantt_viewer_LDADD = $(TIMELINE_LDADD) $(VIEWER_LIBS)
clgantt_viewer_SOURCES = \
	%D%/app/column-view.c %D%/app/column-view.h \
	%D%/app/compared-traces.c %D%/app/compared-traces.h \
	%D%/app/comparison-panel.c \
	%D%/app/details-panel.c \
	%D%/app/document.c %D%/app/document.h \
	%D%/app/document-live.c \
	%D%/app/document-open.c \
	%D%/app/document-part.c \
	%D%/app/document-private.h \
	%D%/app/figures-panel.c \
	%D%/app/findings-panel.c \
	%D%/app/flame-panel.c \
	%D%/app/histogram.c \
	%D%/app/history.c %D%/app/history.h \
	%D%/app/job.c %D%/app/job.h \
	%D%/app/job-bar.c \
	%D%/app/kernel-panel.c \
	%D%/app/main.c \
	%D%/app/verdict-panel.c \
	%D%/app/query.c %D%/app/query.h \
	%D%/app/recipe.c %D%/app/recipe.h \
	%D%/app/record-dialog.c %D%/app/record-dialog.h \
	%D%/app/recording.c %D%/app/recording.h \
	%D%/app/source-view.c \
	%D%/app/sql-panel.c \
	%D%/app/statistics-panel.c \
	%D%/app/timeline-view.c \
	%D%/app/widgets.c %D%/app/widgets.h \
	%D%/app/window.c %D%/app/window.h \
	%D%/app/window-actions.c \
	%D%/app/window-files.c \
	%D%/app/window-keys.c \
	%D%/app/window-private.h \
	%D%/app/window-record.c \
	%D%/app/window-status.c \
	%D%/app/window-try.c

nodist_clgantt_viewer_SOURCES = viewer-resources.c
CLEANFILES += viewer-resources.c
viewer-resources.c: $(viewer_resources) $(dist_icon_DATA) docs/database.md docs/reference.md
	$(AM_V_GEN)$(GLIB_COMPILE_RESOURCES) --generate-source --internal --target=$@ \
		--sourcedir=$(srcdir)/%D%/app $(srcdir)/%D%/app/viewer.gresource.xml

desktopdir = $(datadir)/applications
dist_desktop_DATA = %D%/app/org.clgantt.Viewer.desktop
icondir = $(datadir)/icons/hicolor/scalable/apps
dist_icon_DATA = %D%/app/org.clgantt.Viewer.svg
metainfodir = $(datadir)/metainfo
dist_metainfo_DATA = %D%/app/org.clgantt.Viewer.metainfo.xml
endif

viewer_resources = %D%/app/viewer.gresource.xml %D%/app/style.css %D%/app/kernel-panel.ui \
	%D%/app/details-panel.ui %D%/app/finding-card.ui %D%/app/sql-panel.ui \
	%D%/app/flame-panel.ui %D%/app/job-bar.ui %D%/app/record-dialog.ui %D%/app/source-view.ui \
	%D%/app/statistics-panel.ui %D%/app/verdict-panel.ui %D%/app/timeline-view.ui %D%/app/window.ui
EXTRA_DIST += $(viewer_resources)
