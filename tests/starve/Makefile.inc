check_PROGRAMS += starve
starve_LDADD = libcore.la
starve_SOURCES = \
	tests/starve/allocator.c \
	tests/starve/allocator.h \
	tests/starve/main.c

starve_jobs_LDADD = libfake.la $(LDADD)
starve_jobs_SOURCES = tests/starve/allocator.c tests/starve/jobs.c

if WITH_CMOCKA
check_PROGRAMS += starve-jobs
TESTS += starve-jobs
endif
