libclgtrace_a_SOURCES += \
	libtrace/spool/python-layout.c libtrace/spool/python-layout.h \
	libtrace/spool/utf8.c libtrace/spool/utf8.h \
	%D%/descriptors.c %D%/descriptors.h \
	%D%/frame-pointer.c %D%/frame-pointer.h \
	%D%/loaded-modules.c %D%/loaded-modules.h \
	%D%/native-stack.c %D%/native-stack.h \
	%D%/perf-probe.c %D%/perf-probe.h \
	%D%/process-probe.c %D%/process-probe.h \
	%D%/python-stack.c %D%/python-stack.h \
	%D%/remote-memory.c %D%/remote-memory.h \
	%D%/thread-probe.c %D%/thread-probe.h
