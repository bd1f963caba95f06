sample_model = %D%/sample-model.c %D%/sample-model.h

check_PROGRAMS += %D%/make-sample
%C%_make_sample_SOURCES = %D%/make-sample.c $(sample_model)
%C%_make_sample_LDADD = $(TRACE_LIBS)
