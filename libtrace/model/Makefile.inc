libclgtrace_a_SOURCES += \
	%D%/amount.c %D%/amount.h \
	libtrace/spool/variables.c libtrace/spool/variables.h \
	%D%/blame.c %D%/blame.h \
	%D%/covering-waits.c %D%/covering-waits.h \
	%D%/cpu-time.c %D%/cpu-time.h \
	%D%/derive.c %D%/derive.h \
	%D%/describe.c %D%/describe.h \
	%D%/error.c %D%/error.h \
	%D%/flat-arrays.c %D%/flat-arrays.h \
	%D%/keys.c %D%/keys.h \
	%D%/kinds.h \
	%D%/model.c %D%/model.h \
	%D%/notes.h \
	%D%/own-code.c %D%/own-code.h \
	%D%/paging.c %D%/paging.h \
	%D%/phrase.c %D%/phrase.h \
	%D%/progress.h \
	%D%/quantity.c %D%/quantity.h \
	%D%/result-names.c %D%/result-names.h \
	%D%/sort-calls.c %D%/sort-calls.h \
	%D%/source-file.c %D%/source-file.h \
	%D%/span.h \
	%D%/tasks.c %D%/tasks.h \
	%D%/window.c %D%/window.h \
	%D%/words.c %D%/words.h
