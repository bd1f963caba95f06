# Every test speaks TAP: C programs through GLib's test framework, Python files through unittest.
TEST_EXTENSIONS = .py
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON) $(srcdir)/%D%/support/tap.py
TEST_ENVIRONMENT = CLGANTT_BUILD_DIR='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
	PYTHONPATH='$(abs_srcdir)/%D%/support'
AM_TESTS_ENVIRONMENT = export $(TEST_ENVIRONMENT);
EXTRA_DIST += %D%/support/harness.py %D%/support/tap.py %D%/support/usm.h \
	%D%/support/nvtx-client.h $(filter %.py,$(TESTS))

clean-local:
	rm -rf pocl-cache

include %D%/fake-icd/Makefile.inc
include %D%/recorder/Makefile.inc
include %D%/store/Makefile.inc
include %D%/fuzz/Makefile.inc
include %D%/analysis/Makefile.inc
include %D%/examples/Makefile.inc
include %D%/reports/Makefile.inc
include %D%/trial/Makefile.inc
include %D%/kernel/Makefile.inc
include %D%/viewer/Makefile.inc
include %D%/package/Makefile.inc
include %D%/tools/Makefile.inc
include %D%/systems/Makefile.inc
