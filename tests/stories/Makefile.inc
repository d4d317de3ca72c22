EXTRA_DIST += $(srcdir)/tests/stories/*.story $(srcdir)/tests/stories/*.golden
tests_stories_test_stories_SOURCES = \
	tests/fake/wraps.c \
	tests/stories/test_stories.c \
	tests/stories/transcript.c \
	tests/stories/transcript.h
tests_stories_test_stories_LDADD = libfake.la libline.la $(LDADD)
tests_stories_test_stories_LDFLAGS = -Wl,--wrap=clock_gettime,--wrap=usleep \
	-Wl,--wrap=ibs_umad_open,--wrap=ibs_local_port_find \
	-Wl,--wrap=ibs_local_port_refresh,--wrap=ibs_helper_start \
	-Wl,--wrap=ibs_helper_collect,--wrap=ibs_helper_stop

if WITH_CMOCKA
check_PROGRAMS += tests/stories/test_stories
TESTS += tests/stories/test_stories
endif
