check_PROGRAMS += kernel-subject test-kernel-parts
kernel_subject_SOURCES = %D%/subject.c
kernel_subject_CFLAGS = $(EXAMPLE_CFLAGS)
kernel_subject_LDADD = $(OPENCL_LIBS)
test_kernel_parts_SOURCES = %D%/test-parts.c
test_kernel_parts_LDADD = $(TRACE_LIBS)

TESTS += test-kernel-parts %D%/test_capture.py %D%/test_in_trace.py %D%/test_replay.py
EXTRA_DIST += %D%/capturing.py
