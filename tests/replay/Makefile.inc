check_LTLIBRARIES += libreplay.la
libreplay_la_SOURCES = \
	tests/replay/account.c \
	tests/replay/account.h \
	tests/replay/chance.c \
	tests/replay/chance.h \
	tests/replay/diary.c \
	tests/replay/diary.h \
	tests/replay/figures.c \
	tests/replay/figures.h \
	tests/replay/oracle.c \
	tests/replay/oracle.h \
	tests/replay/planner.c \
	tests/replay/player.c \
	tests/replay/player.h \
	tests/replay/replay.c \
	tests/replay/replay.h \
	tests/replay/scenarios/card.c \
	tests/replay/scenarios/collector.c \
	tests/replay/scenarios/counters.c \
	tests/replay/scenarios/crowds.c \
	tests/replay/scenarios/gaps.c \
	tests/replay/scenarios/hosts.c \
	tests/replay/scenarios/life.c \
	tests/replay/scenarios/links.c \
	tests/replay/scenarios/managers.c \
	tests/replay/scenarios/switches.c \
	tests/replay/scenarios/switches.h \
	tests/replay/scenarios/traffic.c \
	tests/replay/script.c \
	tests/replay/script.h \
	tests/replay/site.c \
	tests/replay/site.h \
	tests/replay/week.c \
	tests/replay/week.h \
	tests/replay/work.c

check_PROGRAMS += tests/replay/replay
tests_replay_replay_SOURCES = tests/replay/main.c
tests_replay_replay_SOURCES += tests/replay/workers.c tests/replay/workers.h
tests_replay_replay_LDADD = libreplay.la libfake.la $(LDADD)

tests_replay_test_replay_SOURCES = tests/replay/test_replay.c
tests_replay_test_replay_LDADD = libreplay.la libfake.la $(LDADD)

if WITH_CMOCKA
check_PROGRAMS += tests/replay/test_replay
TESTS += tests/replay/test_replay
endif

# docs/replay.md explains it. Choose with: make replay SEEDS='3001 3100'
SEEDS = 1 100
replay: tests/replay/replay
	tests/replay/replay -j "$$(nproc)" $(SEEDS)

.PHONY: replay
