bin_PROGRAMS += clgantt
clgantt_LDADD = $(TRACE_LIBS)
clgantt_SOURCES = viewer/render/options.c viewer/render/options.h
clgantt_SOURCES += \
	%D%/check/limit.c %D%/check/limit.h \
	%D%/check/reading.c %D%/check/reading.h \
	%D%/diff/json.c %D%/diff/print.h \
	%D%/diff/text.c \
	%D%/export/chrome-events.c %D%/export/chrome-events.h \
	%D%/export/chrome-host.c %D%/export/chrome-host.h \
	%D%/export/chrome-trace.c %D%/export/chrome-trace.h \
	%D%/kernel/json.c %D%/kernel/print.h %D%/kernel/text.c \
	%D%/launch/launch.c %D%/launch/launch.h \
	%D%/launch/relay.c %D%/launch/relay.h \
	%D%/launch/schedule.c %D%/launch/schedule.h \
	%D%/launch/viewer-program.c %D%/launch/viewer-program.h \
	%D%/main.c \
	%D%/memory/large-blocks.c %D%/memory/large-blocks.h \
	%D%/output/json.c %D%/output/json.h \
	%D%/output/messages.c %D%/output/messages.h \
	%D%/output/new-trace.c %D%/output/new-trace.h \
	%D%/output/ranking.c %D%/output/ranking.h \
	%D%/output/table.c %D%/output/table.h \
	%D%/output/terminal.c %D%/output/terminal.h \
	%D%/report/groups.c \
	%D%/report/head.c %D%/report/head.h \
	%D%/report/host-json.c %D%/report/host-json.h \
	%D%/report/host.c \
	%D%/report/json.c \
	%D%/report/relevance.c %D%/report/relevance.h \
	%D%/report/kernels.c %D%/report/kernels.h \
	%D%/report/lanes.c \
	%D%/report/memory.c \
	%D%/report/page.c \
	%D%/report/report.h \
	%D%/report/run.c \
	%D%/report/sections.h \
	%D%/report/trials.c %D%/report/trials.h \
	%D%/sql/output.c %D%/sql/output.h \
	%D%/sql/query.c %D%/sql/query.h \
	%D%/subcommands/capture.c \
	%D%/subcommands/check.c \
	%D%/subcommands/control.c \
	%D%/subcommands/diff.c \
	%D%/subcommands/export.c \
	%D%/subcommands/ingest.c \
	%D%/subcommands/kernel.c \
	%D%/subcommands/merge.c \
	%D%/subcommands/record.c \
	%D%/subcommands/render.c \
	%D%/subcommands/report.c \
	%D%/subcommands/snapshot.c \
	%D%/subcommands/sql.c \
	%D%/subcommands/subcommand.c %D%/subcommands/subcommand.h \
	%D%/subcommands/subcommands.def \
	%D%/subcommands/try.c \
	%D%/subcommands/view.c
