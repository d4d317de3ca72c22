# All logic tests are one program, which is quicker to build than many.
logic_tests =
logic_tests += tests/logic/chassis.c
logic_tests += tests/logic/chassis.h
logic_tests += tests/logic/field_fabric.h
logic_tests += tests/logic/port_interval.h
logic_tests += tests/logic/findings.c
logic_tests += tests/logic/findings.h
logic_tests += tests/logic/gpu_site.c
logic_tests += tests/logic/gpu_site.h
logic_tests += tests/logic/health.c
logic_tests += tests/logic/health.h
logic_tests += tests/logic/hosts.h
logic_tests += tests/logic/jobs.h
logic_tests += tests/logic/latency.c
logic_tests += tests/logic/latency.h
logic_tests += tests/logic/mutes.h
logic_tests += tests/logic/paging.h
logic_tests += tests/logic/routes.h
logic_tests += tests/logic/sheet.h
logic_tests += tests/logic/state.c
logic_tests += tests/logic/state.h
logic_tests += tests/logic/survey.c
logic_tests += tests/logic/survey.h
logic_tests += tests/logic/tasks.h
logic_tests += tests/logic/two_cards.h
logic_tests += tests/logic/test_alarm_records.c
logic_tests += tests/logic/test_chassis.c
logic_tests += tests/logic/test_congestion.c
logic_tests += tests/logic/test_congestion_roots.c
logic_tests += tests/logic/test_counters.c
logic_tests += tests/logic/test_credit_loops.c
logic_tests += tests/logic/test_damage.c
logic_tests += tests/logic/test_port_interval.c
logic_tests += tests/logic/test_port_means.c
logic_tests += tests/logic/test_deadline.c
logic_tests += tests/logic/test_detail.c
logic_tests += tests/logic/test_error_totals.c
logic_tests += tests/logic/test_errors.c
logic_tests += tests/logic/test_factory_names.c
logic_tests += tests/logic/test_failover.c
logic_tests += tests/logic/test_faults.c
logic_tests += tests/logic/test_graph.c
logic_tests += tests/logic/test_health_devices.c
logic_tests += tests/logic/test_health_findings.c
logic_tests += tests/logic/test_health_fleet.c
logic_tests += tests/logic/test_health_pace.c
logic_tests += tests/logic/test_health_records.c
logic_tests += tests/logic/test_health_serials.c
logic_tests += tests/logic/test_host.c
logic_tests += tests/logic/test_host_count.c
logic_tests += tests/logic/test_host_findings.c
logic_tests += tests/logic/test_host_hangs.c
logic_tests += tests/logic/test_host_names.c
logic_tests += tests/logic/test_host_pcie.c
logic_tests += tests/logic/test_host_ports.c
logic_tests += tests/logic/test_host_rates.c
logic_tests += tests/logic/test_host_repairs.c
logic_tests += tests/logic/test_impossible.c
logic_tests += tests/logic/test_jobs.c
logic_tests += tests/logic/test_jobs_findings.c
logic_tests += tests/logic/test_jobs_paths.c
logic_tests += tests/logic/test_jobs_routes.c
logic_tests += tests/logic/test_jobs_slurm.c
logic_tests += tests/logic/test_keys.c
logic_tests += tests/logic/test_latency.c
logic_tests += tests/logic/test_latency_findings.c
logic_tests += tests/logic/test_links.c
logic_tests += tests/logic/test_local.c
logic_tests += tests/logic/test_long_gaps.c
logic_tests += tests/logic/test_mad_loss.c
logic_tests += tests/logic/test_managers.c
logic_tests += tests/logic/test_mute_changes.c
logic_tests += tests/logic/test_mute_matching.c
logic_tests += tests/logic/test_mute_work.c
logic_tests += tests/logic/test_nodes.c
logic_tests += tests/logic/test_one_shot.c
logic_tests += tests/logic/test_own_switch.c
logic_tests += tests/logic/test_paging.c
logic_tests += tests/logic/test_paging_restarts.c
logic_tests += tests/logic/test_partial_views.c
logic_tests += tests/logic/test_patience.c
logic_tests += tests/logic/test_plan.c
logic_tests += tests/logic/test_sheet.c
logic_tests += tests/logic/test_sheet_names.c
logic_tests += tests/logic/test_work_list.c
logic_tests += tests/logic/test_planes.c
logic_tests += tests/logic/test_prometheus.c
logic_tests += tests/logic/test_rails.c
logic_tests += tests/logic/test_released_state.c
logic_tests += tests/logic/test_replaced.c
logic_tests += tests/logic/test_restart.c
logic_tests += tests/logic/test_route_faults.c
logic_tests += tests/logic/test_route_oracle.c
logic_tests += tests/logic/test_route_reading.c
logic_tests += tests/logic/test_route_unrest.c
logic_tests += tests/logic/test_routine.c
logic_tests += tests/logic/test_scope.c
logic_tests += tests/logic/test_state_command.c
logic_tests += tests/logic/test_state_dir.c
logic_tests += tests/logic/test_state_other_host.c
logic_tests += tests/logic/test_survey.c
logic_tests += tests/logic/test_survey_registers.c
logic_tests += tests/logic/test_switch_restarts.c
logic_tests += tests/logic/test_verdict.c
logic_tests += tests/logic/test_warming_up.c
logic_tests += tests/logic/test_waves.c
logic_tests += tests/logic/test_widths.c

logic_harness = \
	tests/logic/harness.c \
	tests/logic/harness.h \
	tests/logic/harness_parts.h \
	tests/logic/ports.c \
	tests/logic/ports.h \
	tests/logic/records.c \
	tests/logic/sanity.c

tests_logic_test_logic_SOURCES = $(logic_tests) $(logic_harness)
tests_logic_test_logic_LDADD = libfake.la $(LDADD)

tests_logic_test_background_SOURCES = tests/logic/test_background.c
tests_logic_test_background_SOURCES += $(logic_harness)
tests_logic_test_background_LDADD = libfake.la $(LDADD)

if WITH_CMOCKA
check_PROGRAMS += tests/logic/test_logic tests/logic/test_background
TESTS += tests/logic/test_logic tests/logic/test_background
endif
