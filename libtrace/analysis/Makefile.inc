libclgtrace_a_SOURCES += \
	%D%/accounts.h \
	%D%/activity.c \
	%D%/analysis.c %D%/analysis.h \
	%D%/blocked.c \
	%D%/capacity.c %D%/capacity.h \
	%D%/collector.c %D%/collector.h \
	%D%/cpu-use.c %D%/cpu-use.h \
	%D%/critical-path.c \
	%D%/diagnosis.c %D%/diagnosis.h \
	%D%/draft.c \
	%D%/estimate.c %D%/estimate.h \
	%D%/finding.c \
	%D%/fix.c %D%/fix.h \
	%D%/gaps.c \
	%D%/gates.c \
	%D%/graph-times.c \
	%D%/graph.c %D%/graph.h \
	%D%/heap.h \
	%D%/latency.c \
	%D%/places.c %D%/places.h \
	%D%/replay-device.c \
	%D%/replay-private.h \
	%D%/replay.c %D%/replay.h \
	%D%/rule.h \
	%D%/rules/allocation-in-loop.c \
	%D%/rules/blocking-transfer-in-loop.c \
	%D%/rules/busy-polling.c \
	%D%/rules/hidden-blocking.c \
	%D%/rules/late-flush.c \
	%D%/rules/no-host-overlap.c \
	%D%/rules/overlap.c %D%/rules/overlap.h \
	%D%/rules/rebuild-in-loop.c \
	%D%/rules/rules.def \
	%D%/rules/serialized-by-dependency.c \
	%D%/rules/serialized-by-host.c \
	%D%/rules/serialized-by-queue.c \
	%D%/rules/serialized-by-runtime.c \
	%D%/rules/suspects.c %D%/rules/suspects.h \
	%D%/rules/wait-in-loop.c \
	%D%/rules/waits.c %D%/rules/waits.h \
	%D%/sample.c %D%/sample.h \
	%D%/stalls.c \
	%D%/statistics.c %D%/statistics.h \
	%D%/storage.c %D%/storage.h \
	%D%/stuck.c \
	%D%/support.h \
	%D%/trust.c \
	%D%/wall-time.c \
	%D%/what-if.c \
	%D%/words.c
