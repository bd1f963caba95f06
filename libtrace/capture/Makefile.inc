# The library that `clgantt capture` injects; see ../record/Makefile.inc.
recorder_PROGRAMS += libclgantt-capture.so
libclgantt_capture_so_CFLAGS = $(INJECTED_CFLAGS)
libclgantt_capture_so_LDFLAGS = $(INJECTED_LINK_FLAGS)
EXTRA_libclgantt_capture_so_DEPENDENCIES = $(INJECTED_INPUTS)
EXTRA_DIST += %D%/mode/.clang-tidy
libclgantt_capture_so_SOURCES = \
	%D%/exchange/exchange.h \
	%D%/exchange/includes.c %D%/exchange/includes.h \
	%D%/mode/arguments.c \
	%D%/mode/launches.c \
	%D%/mode/objects.c \
	%D%/mode/opened-files.c \
	%D%/mode/recipes.c %D%/mode/recipes.h \
	%D%/mode/request.c %D%/mode/request.h \
	%D%/mode/saving.c %D%/mode/saving.h
