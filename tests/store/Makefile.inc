sample_model = %D%/sample-model.c %D%/sample-model.h

check_PROGRAMS += %D%/make-sample
%C%_make_sample_SOURCES = %D%/make-sample.c $(sample_model)
%C%_make_sample_LDADD = $(TRACE_LIBS)

check_PROGRAMS += %D%/test-store
%C%_test_store_SOURCES = %D%/test-store.c $(sample_model)
%C%_test_store_LDADD = $(TRACE_LIBS)

TESTS += %D%/test-store %D%/test_files.py %D%/test_formats.py %D%/test_merge.py %D%/test_sql.py \
	%D%/test_views.py
EXTRA_DIST += %D%/formats/1.db %D%/formats/2.db %D%/formats/3.db %D%/make-fixture.py %D%/samples.py \
	tests/bench/store.py

PHONY_TARGETS += bench-sql bench-merge
bench-sql bench-merge: clgantt %D%/make-sample
	$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/store.py $(@:bench-%=%)
