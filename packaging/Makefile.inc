EXTRA_DIST += %D%/portable
PORTABLE = $(distdir)-linux-$(shell uname -m)
CLEANFILES += $(PORTABLE).tar.xz

PHONY_TARGETS += portable
portable:
	$(srcdir)/%D%/portable $(abs_srcdir) '$(SYSTEMS)/portable' '$(abs_builddir)/$(PORTABLE)'
