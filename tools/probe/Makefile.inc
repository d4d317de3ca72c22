# The probe's logic needs no verbs, so its tests run wherever the core builds.
noinst_LTLIBRARIES += libprobe.la
libprobe_la_SOURCES = \
	tools/probe/address.c \
	tools/probe/address.h \
	tools/probe/network.h \
	tools/probe/plan.c \
	tools/probe/plan.h \
	tools/probe/prober.c \
	tools/probe/prober.h \
	tools/probe/responder.c \
	tools/probe/responder.h \
	tools/probe/wire.c \
	tools/probe/wire.h

if WITH_PROBE
pkglibexec_PROGRAMS += ibsweep-probe
ibsweep_probe_LDADD = libprobe.la libcore.la -lrdmacm -libverbs -lm
ibsweep_probe_SOURCES = \
	tools/probe/look_up.c \
	tools/probe/main.c \
	tools/probe/planner.c \
	tools/probe/planner.h \
	tools/probe/ports.c \
	tools/probe/queue.c \
	tools/probe/queue.h \
	tools/probe/rdma.h \
	tools/probe/sleeper.c \
	tools/probe/sleeper.h

# People run it too, with --respond.
install-exec-hook:
	$(MKDIR_P) $(DESTDIR)$(bindir)
	ln -sfr $(DESTDIR)$(pkglibexecdir)/ibsweep-probe$(EXEEXT) \
		$(DESTDIR)$(bindir)

uninstall-hook:
	rm -f $(DESTDIR)$(bindir)/ibsweep-probe$(EXEEXT)
endif
