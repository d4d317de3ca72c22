pkglibexec_PROGRAMS += ibsweep-discover
ibsweep_discover_SOURCES = tools/discover.c tools/discover_gaps.c \
	tools/discover_gaps.h tools/discover_querier.c \
	tools/discover_querier.h
ibsweep_discover_LDADD = libcore.la -libnetdisc -lm

bin_PROGRAMS += ibsweep
ibsweep_LDADD = libcore.la -lm
ibsweep_SOURCES = \
	tools/cli/arguments.c \
	tools/cli/command.h \
	tools/cli/commands/cables.c \
	tools/cli/commands/check.c \
	tools/cli/commands/diff.c \
	tools/cli/commands/doctor.c \
	tools/cli/commands/export.c \
	tools/cli/commands/latency.c \
	tools/cli/commands/links.c \
	tools/cli/commands/map.c \
	tools/cli/commands/path.c \
	tools/cli/commands/plan_losses.c \
	tools/cli/commands/plan_losses.h \
	tools/cli/commands/routes.c \
	tools/cli/commands/save.c \
	tools/cli/commands/save.h \
	tools/cli/commands/snippets.c \
	tools/cli/commands/snippets.h \
	tools/cli/commands/survey.c \
	tools/cli/commands/survey.h \
	tools/cli/commands/top.c \
	tools/cli/commands/topology.c \
	tools/cli/commands/work_list.c \
	tools/cli/commands/work_list.h \
	tools/cli/console.c \
	tools/cli/console.h \
	tools/cli/format/json.c \
	tools/cli/format/json.h \
	tools/cli/format/outfile.c \
	tools/cli/format/outfile.h \
	tools/cli/format/rows.c \
	tools/cli/format/rows.h \
	tools/cli/format/screen.c \
	tools/cli/format/screen.h \
	tools/cli/format/table.c \
	tools/cli/format/table.h \
	tools/cli/format/textfile.c \
	tools/cli/format/textfile.h \
	tools/cli/link_list.c \
	tools/cli/link_list.h \
	tools/cli/main.c \
	tools/cli/map/crossbar.c \
	tools/cli/map/dot.c \
	tools/cli/map/drawing.c \
	tools/cli/map/drawing.h \
	tools/cli/map/layout.c \
	tools/cli/map/neighbours.c \
	tools/cli/map/neighbours.h \
	tools/cli/map/neighbours_dot.c \
	tools/cli/map/pen.c \
	tools/cli/map/pen.h \
	tools/cli/names.c \
	tools/cli/names.h \
	tools/cli/progress.c \
	tools/cli/progress.h \
	tools/cli/ranking.c \
	tools/cli/ranking.h \
	tools/cli/top/controls.c \
	tools/cli/top/controls.h \
	tools/cli/top/page.c \
	tools/cli/top/page.h \
	tools/cli/top/page_json.c \
	tools/cli/top/snapshot.c \
	tools/cli/top/snapshot.h \
	tools/cli/top/tables.c \
	tools/cli/top/tables.h \
	tools/cli/verdict.c \
	tools/cli/verdict.h \
	tools/cli/view.c \
	tools/cli/view.h

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = contrib/bash-completion/ibsweep
