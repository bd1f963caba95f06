TESTS += %D%/test_cases.py %D%/test_programs.py

check_PROGRAMS += bench-predict-pairs
bench_predict_pairs_CFLAGS = $(EXAMPLE_CFLAGS)
bench_predict_pairs_LDADD = $(EXAMPLE_LIBS)
bench_predict_pairs_SOURCES = \
	tests/bench/predict/data.c \
	tests/bench/predict/host.c \
	tests/bench/predict/main.c \
	tests/bench/predict/pairs.h \
	tests/bench/predict/serialization.c \
	tests/bench/predict/waiting.c
EXTRA_DIST += tests/bench/predict.py

# PREDICT_FLAGS='--help' lists the options.
PHONY_TARGETS += bench-predict
bench-predict: clgantt libclgantt.so bench-predict-pairs
	$(TEST_ENVIRONMENT) $(PYTHON) $(srcdir)/tests/bench/predict.py $(PREDICT_FLAGS)
