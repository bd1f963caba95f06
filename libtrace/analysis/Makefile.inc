libclgtrace_a_SOURCES += %D%/analysis.h %D%/statistics.h
