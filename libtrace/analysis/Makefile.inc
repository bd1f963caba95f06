libclgtrace_a_SOURCES += \
	%D%/accounts/accounts.h \
	%D%/accounts/activity.c \
	%D%/accounts/blocked.c %D%/accounts/blocked.h \
	%D%/accounts/critical-path.c \
	%D%/accounts/gaps.c \
	%D%/accounts/stuck.c \
	%D%/accounts/threads.c \
	%D%/accounts/trust.c \
	%D%/accounts/wall-time.c \
	%D%/analysis.c %D%/analysis.h \
	%D%/base/heap.h \
	%D%/base/remedy.c %D%/base/remedy.h \
	%D%/base/results.h \
	%D%/base/sample.c %D%/base/sample.h \
	%D%/base/support.h \
	%D%/base/terms.c \
	%D%/base/thresholds.h \
	%D%/diagnosis.c %D%/diagnosis.h \
	%D%/findings/api-words.c %D%/findings/api-words.h \
	%D%/findings/candidates.c \
	%D%/findings/collector.c %D%/findings/collector.h %D%/findings/collector-private.h \
	%D%/findings/coverage.c \
	%D%/findings/dominant.c %D%/findings/dominant.h \
	%D%/findings/draft.c \
	%D%/findings/finding.c %D%/findings/finding.h \
	%D%/findings/instances.c %D%/findings/instances.h \
	%D%/findings/large-reads.c %D%/findings/large-reads.h \
	%D%/findings/measured.c %D%/findings/measured.h \
	%D%/findings/order.c %D%/findings/order.h \
	%D%/findings/places.c %D%/findings/places.h \
	%D%/findings/interval.h \
	%D%/findings/rule.h \
	%D%/findings/burst.c %D%/findings/burst.h \
	%D%/findings/weighing.c %D%/findings/weighing.h \
	%D%/graph/capacity.c %D%/graph/capacity.h \
	%D%/graph/estimate.c %D%/graph/estimate.h \
	%D%/graph/gates.c \
	%D%/graph/graph.c %D%/graph/graph.h \
	%D%/graph/host-effects.c %D%/graph/host-effects.h \
	%D%/graph/latency.c \
	%D%/graph/lengths.c %D%/graph/lengths.h \
	%D%/graph/repeats.c %D%/graph/repeats.h \
	%D%/graph/stalls.c \
	%D%/graph/stops.c %D%/graph/stops.h \
	%D%/graph/storage.c %D%/graph/storage.h \
	%D%/graph/times.c \
	%D%/graph/timing-cost.c %D%/graph/timing-cost.h \
	%D%/host/hot-spot.c %D%/host/hot-spot.h \
	%D%/host/idle-code.c %D%/host/idle-code.h \
	%D%/host/idle.c %D%/host/idle.h \
	%D%/host/loop-map.c %D%/host/loop-map.h \
	%D%/host/walk.c %D%/host/walk.h \
	%D%/renumber.c %D%/renumber.h \
	%D%/replay/device.c \
	%D%/replay/fix.c %D%/replay/fix.h \
	%D%/replay/host.c \
	%D%/replay/replay-private.h \
	%D%/replay/replay.h \
	%D%/replay/untimed.c %D%/replay/untimed.h \
	%D%/rules/allocation-in-loop.c \
	%D%/rules/blocking-transfer-in-loop.c \
	%D%/rules/busy-polling.c \
	%D%/rules/endless-polling.c \
	%D%/rules/examined.c \
	%D%/rules/feedback-loop.c \
	%D%/rules/few-work-groups.c \
	%D%/rules/hidden-blocking.c \
	%D%/rules/host-bound.c \
	%D%/rules/late-flush.c \
	%D%/rules/launch-shape.c %D%/rules/launch-shape.h \
	%D%/rules/leak.c \
	%D%/rules/needless-transfers.c %D%/rules/needless-transfers.h \
	%D%/rules/no-host-overlap.c \
	%D%/rules/overlap.c %D%/rules/overlap.h \
	%D%/rules/rebuild-in-loop.c \
	%D%/rules/register-spills.c \
	%D%/rules/repeated-transfer.c \
	%D%/rules/round-trip.c \
	%D%/rules/rules.def \
	%D%/rules/safety.c %D%/rules/safety.h \
	%D%/rules/serialized-batches.c \
	%D%/rules/serialized-by-dependency.c \
	%D%/rules/serialized-by-host.c \
	%D%/rules/serialized-by-queue.c \
	%D%/rules/serialized-by-runtime.c \
	%D%/rules/setup-in-loop.c \
	%D%/rules/shared-queue.c \
	%D%/rules/slow-build.c \
	%D%/rules/slow-host-memory.c \
	%D%/rules/small-commands.c \
	%D%/rules/small-transfers.c \
	%D%/rules/small-work-groups.c \
	%D%/rules/spinning-wait.c \
	%D%/rules/suspects.c %D%/rules/suspects.h \
	%D%/rules/uneven-devices.c \
	%D%/rules/unoptimized-build.c \
	%D%/rules/wait-duties.c %D%/rules/wait-duties.h \
	%D%/rules/wait-in-loop.c \
	%D%/rules/waits.c %D%/rules/waits.h \
	%D%/what-if.c
