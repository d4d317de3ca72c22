check_LTLIBRARIES += libfake.la
libfake_la_SOURCES = \
	tests/fake/answers.c \
	tests/fake/backend.c \
	tests/fake/counters.c \
	tests/fake/discovery.c \
	tests/fake/fabric.c \
	tests/fake/fabric.h \
	tests/fake/fake.c \
	tests/fake/fake.h \
	tests/fake/files.c \
	tests/fake/flows.c \
	tests/fake/hardware.c \
	tests/fake/hardware_verbs.c \
	tests/fake/probe.c \
	tests/fake/probe.h \
	tests/fake/slurm.c \
	tests/fake/slurm.h \
	tests/fake/tables.c \
	tests/fake/topology.c \
	tests/fake/verbs.c \
	tests/fake/wire.c \
	tests/fake/words.h \
	tests/support/model/agents.c \
	tests/support/model/device_registers.c \
	tests/support/model/module_page.c \
	tests/support/model/mstflint.c \
	tests/support/model/phy.c \
	tests/support/model/pma.c \
	tests/support/model/port_registers.c \
	tests/support/model/sma.c \
	tests/support/model/vendor.c \
	tests/support/model/world.c

tests_fake_test_hardware_SOURCES = tests/fake/test_hardware.c
tests_fake_test_hardware_LDADD = libfake.la $(LDADD)

if WITH_CMOCKA
check_PROGRAMS += tests/fake/test_hardware
TESTS += tests/fake/test_hardware
endif
