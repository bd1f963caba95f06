bin_PROGRAMS += clgantt
clgantt_LDADD = $(TRACE_LIBS)
clgantt_SOURCES = %D%/cli.c %D%/cli.h %D%/main.c %D%/subcommands.def

# Recording
clgantt_SOURCES += %D%/ingest.c %D%/launch.c %D%/launch.h %D%/record.c

# The viewer's programs
clgantt_SOURCES += %D%/render.c %D%/view.c %D%/viewer-program.c %D%/viewer-program.h \
	viewer/render/options.c viewer/render/options.h

# Reports
clgantt_SOURCES += \
	%D%/check.c \
	%D%/chrome-events.c %D%/chrome-events.h \
	%D%/chrome-trace.c %D%/chrome-trace.h \
	%D%/comparison.c %D%/comparison.h \
	%D%/diff.c %D%/diff-json.c \
	%D%/export.c \
	%D%/json.c %D%/json.h \
	%D%/limit.c %D%/limit.h \
	%D%/match.c %D%/match.h \
	%D%/noise.c %D%/noise.h \
	%D%/phrase.c %D%/phrase.h \
	%D%/ranking.c %D%/ranking.h \
	%D%/report.c %D%/report-sections.h \
	%D%/report-groups.c %D%/report-json.c %D%/report-lanes.c %D%/report-run.c \
	%D%/report-summary.c %D%/report-summary.h \
	%D%/study.c %D%/study.h \
	%D%/table.c %D%/table.h \
	%D%/terminal.c %D%/terminal.h

# The database
clgantt_SOURCES += %D%/merge.c %D%/sql.c %D%/sql-output.c %D%/sql-output.h %D%/sql-query.c \
	%D%/sql-query.h
