dist_man_MANS = man/ibsweep.1 man/ibsweep-execd.1
if WITH_COLLECTD
dist_man_MANS += man/collectd-ibsweep.5
endif
if WITH_PROBE
dist_man_MANS += man/ibsweep-probe.1
endif
