if WITH_COLLECTD
collectdplugin_LTLIBRARIES = ibsweep.la
endif
ibsweep_la_CPPFLAGS = $(AM_CPPFLAGS) $(COLLECTD_CPPFLAGS)
ibsweep_la_CFLAGS = $(AM_CFLAGS) -pthread
# nodelete: a thread that waits for a hung card outlives dlclose().
ibsweep_la_LDFLAGS = -module -avoid-version -shared -pthread -Wl,-z,nodelete \
	-export-symbols-regex '^module_register$$'
ibsweep_la_LIBADD = libcore.la
ibsweep_la_SOURCES = \
	collectd-plugin/daemon.h \
	collectd-plugin/dispatch.c \
	collectd-plugin/dispatch.h \
	collectd-plugin/instance.c \
	collectd-plugin/instance.h \
	collectd-plugin/module.c \
	collectd-plugin/names.c \
	collectd-plugin/names.h \
	collectd-plugin/notify.c \
	collectd-plugin/notify.h \
	collectd-plugin/pace.c \
	collectd-plugin/pace.h \
	collectd-plugin/settings.c \
	collectd-plugin/settings.h \
	collectd-plugin/stock.c \
	collectd-plugin/stock.h \
	collectd-plugin/worker.c \
	collectd-plugin/worker.h

# Another --with-collectd may mean other structures.
$(ibsweep_la_OBJECTS): config.status
