# The fabric model. It is preloaded into the stock tools too, so it must not
# need a sanitizer's runtime or libtool's wrappers.
model_sources = \
	tests/support/model/agents.c \
	tests/support/model/device.c \
	tests/support/model/device_registers.c \
	tests/support/model/module_page.c \
	tests/support/model/mstflint.c \
	tests/support/model/phy.c \
	tests/support/model/pma.c \
	tests/support/model/port_registers.c \
	tests/support/model/preload.c \
	tests/support/model/sma.c \
	tests/support/model/uplink.c \
	tests/support/model/vendor.c \
	tests/support/model/wire.c \
	tests/support/model/world.c \
	tests/support/model/world_file.c
model_headers = \
	tests/support/model/agents.h \
	tests/support/model/device.h \
	tests/support/model/hardware.h \
	tests/support/model/mad.h \
	tests/support/model/next.h \
	tests/support/model/uplink.h \
	tests/support/model/vendor.h \
	tests/support/model/wire.h \
	tests/support/model/world.h

ibmodel.so: $(model_sources) $(model_headers)
	$(AM_V_GEN)$(CC) -D_GNU_SOURCE $(AM_CFLAGS) $(CFLAGS) -fno-sanitize=all \
		-fPIC -shared -fvisibility=hidden -pthread -o $@ \
		$(srcdir)/tests/support/model/*.c -ldl -lm

check_PROGRAMS += list-paths
list_paths_SOURCES = tests/support/list_paths.c
list_paths_LDADD = libcore.la

check-local: ibmodel.so
CLEANFILES += ibmodel.so

EXTRA_DIST += scripts tests/conftest.py tests/integration tests/pytest.ini \
	tests/golden tests/kernel tests/released \
	$(srcdir)/tests/support/*.py $(srcdir)/tests/support/*.supp \
	$(srcdir)/tests/support/model/*.[ch]
dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
