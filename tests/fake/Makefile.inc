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
	tests/fake/topology.c \
	tests/fake/verbs.c \
	tests/fake/wire.c \
	tests/support/model/agents.c \
	tests/support/model/pma.c \
	tests/support/model/sma.c \
	tests/support/model/world.c
