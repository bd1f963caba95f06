bin_PROGRAMS += clgantt
clgantt_LDADD = $(TRACE_LIBS)
clgantt_SOURCES = %D%/cli.c %D%/cli.h %D%/main.c %D%/subcommands.def

# Recording

# The viewer's programs

# Reports
clgantt_SOURCES += \
	%D%/json.c %D%/json.h \
	%D%/phrase.c %D%/phrase.h \
	%D%/ranking.c %D%/ranking.h \
	%D%/report.c %D%/report-sections.h \
	%D%/report-groups.c %D%/report-json.c %D%/report-lanes.c %D%/report-run.c \
	%D%/report-summary.c %D%/report-summary.h \
	%D%/study.c %D%/study.h \
	%D%/table.c %D%/table.h \
	%D%/terminal.c %D%/terminal.h

# The database
