check_PROGRAMS += libfake-icd.so libfake-time.so
EXTRA_DIST += tests/support/fake_icd.py

libfake_icd_so_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden -Wno-unused-parameter
libfake_icd_so_LDFLAGS = $(AM_LDFLAGS) -shared
libfake_icd_so_SOURCES = \
	%D%/clock.c \
	%D%/driver.c \
	%D%/enqueue.c \
	%D%/events.c \
	%D%/fake.h \
	%D%/kernels.c \
	%D%/memory.c \
	%D%/platform.c \
	%D%/programs.c \
	%D%/queues.c \
	%D%/schedule.c \
	%D%/skipped-time.h \
	%D%/usm.c

libfake_time_so_CFLAGS = $(AM_CFLAGS) -fPIC
libfake_time_so_LDFLAGS = $(AM_LDFLAGS) -shared
libfake_time_so_SOURCES = %D%/skipped-time.h %D%/time-shim.c
