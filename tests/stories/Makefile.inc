EXTRA_DIST += $(srcdir)/tests/stories/*.story $(srcdir)/tests/stories/*.golden
tests_stories_test_stories_SOURCES = \
	tests/stories/test_stories.c \
	tests/stories/transcript.c \
	tests/stories/transcript.h
tests_stories_test_stories_LDADD = libfake.la libline.la $(LDADD)

if WITH_CMOCKA
check_PROGRAMS += tests/stories/test_stories
TESTS += tests/stories/test_stories
endif
