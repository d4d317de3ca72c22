# What it writes is committed, so that a cross build need not run it.
noinst_PROGRAMS += ibsweep-reference
ibsweep_reference_LDADD = libcore.la
ibsweep_reference_SOURCES = \
	tools/reference/main.c \
	tools/reference/option_pages.c \
	tools/reference/record_pages.c \
	tools/reference/reference.h
EXTRA_DIST += \
	tools/reference/alerts.py \
	tools/reference/cables.py \
	tools/reference/dashboards.py \
	tools/reference/fabric_dashboards.py \
	tools/reference/grafana.py \
	tools/reference/job_dashboard.py \
	tools/reference/kibana.py \
	tools/reference/latency_dashboard.py \
	tools/reference/promql.py \
	tools/reference/queries.py \
	tools/reference/scopes.py \
	tools/reference/week_dashboard.py

.PHONY: reference
reference: ibsweep-reference$(EXEEXT)
	$(AM_V_GEN)set -e; \
	for page in $$(grep -l '^[.<].* BEGIN GENERATED ' \
			$(srcdir)/docs/*.md $(srcdir)/man/*.[1-9]); do \
		./ibsweep-reference <$$page >reference.tmp; \
		mv reference.tmp $$page; \
	done; \
	./ibsweep-reference index-template \
		>$(srcdir)/contrib/opensearch/index-template.json; \
	python3 -B $(srcdir)/tools/reference/dashboards.py $(srcdir)/contrib
