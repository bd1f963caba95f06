# Every page and picture is distributed and installed, in the same layout, so that links work.
in_source = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$(1))))
manual = $(call in_source,README.md CHANGELOG.md %D%/*.md %D%/images/*)
nobase_dist_doc_DATA = $(manual)

dist_man_MANS += %D%/man/clgantt.1 %D%/man/clgantt-check.1 %D%/man/clgantt-diff.1 \
	%D%/man/clgantt-capture.1 %D%/man/clgantt-kernel.1 \
	%D%/man/clgantt-control.1 %D%/man/clgantt-snapshot.1 \
	%D%/man/clgantt-export.1 %D%/man/clgantt-merge.1 %D%/man/clgantt-record.1 \
	%D%/man/clgantt-render.1 %D%/man/clgantt-report.1 %D%/man/clgantt-sql.1 \
	%D%/man/clgantt-try.1 %D%/man/clgantt-view.1

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = %D%/clgantt.bash
