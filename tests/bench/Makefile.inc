check_PROGRAMS += bench-floor bench-cpu
bench_floor_SOURCES = tests/bench/floor.c
bench_floor_LDADD = -libumad -libmad
bench_cpu_SOURCES = tests/bench/cpu.c
bench_cpu_LDADD = libline.la libcore.la
bench_cpu_LDFLAGS = -Wl,--wrap=umad_send,--wrap=umad_recv

# docs/performance.md explains them. Choose with: make bench BENCH=host
BENCH = sweep scale port_interval health routes jobs state mutes silent shape
BENCH += plans plugin host latency export sizing store panels
bench: all $(check_PROGRAMS) ibmodel.so
	@for name in $(BENCH); do \
		IBSWEEP_BUILD=$(abs_builddir) PYTHONPATH=$(abs_srcdir)/tests \
		/usr/bin/python3 $(srcdir)/tests/bench/$$name.py || exit; \
		echo; \
	done
.PHONY: bench

check_PROGRAMS += time-shape
time_shape_SOURCES = tests/bench/time_shape.c
time_shape_LDADD = libcore.la

check_PROGRAMS += bench-routes
bench_routes_SOURCES = tests/bench/routes.c
bench_routes_LDADD = libcore.la
bench_routes_LDFLAGS = -Wl,--wrap=ibs_probe_run,--wrap=ibs_track_routes

check_PROGRAMS += time-jobs
time_jobs_SOURCES = tests/bench/time_jobs.c
time_jobs_LDADD = libcore.la
time_jobs_LDFLAGS = -Wl,--wrap=ibs_job_stage_place,--wrap=ibs_blame_jobs
time_jobs_LDFLAGS += -Wl,--wrap=ibs_job_stage_publish
