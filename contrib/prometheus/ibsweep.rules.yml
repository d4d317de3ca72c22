# Alerts for ibsweep, from `ibsweep export` or through Telegraf; prometheus.md in
# the manual explains them. Each rule uses those above it: keep them in one group.
groups:
  - name: ibsweep
    interval: 15s
    rules:
      # The time of the latest sweep, for collectors that still sweep. A change
      # is looked for, and not an age, so that the clocks need not agree.
      - record: ibsweep:collector_live
        expr: |
          max by (job, instance, fabric) (
            ib_collector_timestamp_seconds
            and changes(ib_collector_timestamp_seconds[3m]) > 0)

      # A fabric's collector is missed for a day.
      - record: ibsweep:collector_known
        expr: |
          group by (job, instance, fabric) (
            last_over_time(ib_collector_timestamp_seconds{fabric!=""}[1d]))

      # For how many evaluations it has been silent; 12 are 3 minutes. With `for`,
      # a restart of Prometheus would end the alerts on this, and page again.
      - record: ibsweep:collector_silent
        expr: |
          ((ibsweep:collector_silent + 1 and ibsweep:collector_known) or ibsweep:collector_known)
          unless ibsweep:collector_live

      # The open alarms of live collectors, with the time of their sweep.
      - record: ibsweep:alarm_open
        expr: |
          (ib_alarm_info{severity!="info"} and ignoring (message, fault) ib_alarm_open == 1)
          * on (job, instance, fabric) group_left () ibsweep:collector_live

      # ibsweep's `fault` is the same for all collectors that see one fault. Here it
      # gets what else sets a page apart; for a collector's own trouble, its host.
      - record: ibsweep:alarm_reported
        expr: |
          label_join(
            ibsweep:alarm_open{fabric!="", kind!="collector_blind"} or ibsweep:alarm_open{fabric="", peer!=""},
            "fault", " ", "severity", "fault", "fabric")
          or ignoring (fault)
          label_join(ibsweep:alarm_open, "fault", " ", "severity", "fault", "fabric", "instance")

      # A collector that had the alarm has swept without it.
      - record: ibsweep:alarm_ended
        expr: |
          max by (job, instance, fabric, fault) (last_over_time(ibsweep:alarm_standing[10m]))
          != on (job, instance, fabric) group_left () ibsweep:collector_live
          unless on (job, instance, fault) ibsweep:alarm_reported

      # Silence is no all-clear. An alarm stays, for up to a day, until its collector
      # ends it. Another may do so for one that has missed more than a few scrapes.
      - record: ibsweep:alarm_standing
        expr: |
          ibsweep:alarm_reported
          or on (job, instance, fault) (
            ibsweep:alarm_standing > time() - 86400
            unless on (job, instance, fault) ibsweep:alarm_ended
            unless (
              ibsweep:alarm_standing and on (fault) ibsweep:alarm_ended
              unless on (job, instance, fabric) changes(ib_collector_timestamp_seconds[3m]) > 0))

      # Alarms that a collector brought along when it joined another, with the time
      # of that. Its saved state may hold faults that the other has long since ended.
      - record: ibsweep:alarm_brought
        expr: |
          (ibsweep:alarm_brought and on (job, instance, fault) ibsweep:alarm_standing)
          or max by (job, instance, fabric, fault) (
            ibsweep:alarm_reported{fabric!="", kind!="collector_blind"}
            unless on (job, instance, fabric) last_over_time(ibsweep:collector_live[2m] offset 1m)
            and on (fabric) last_over_time(ibsweep:collector_live[2m] offset 1m))

      # One series for each fault. It keeps its first labels: new ones would page.
      # While two collectors see the fabric, one that was brought waits 15 minutes,
      # which is longer than an all-clear does.
      - record: ibsweep:alarm
        expr: |
          (ibsweep:alarm and on (fault) ibsweep:alarm_standing)
          or on (fault) topk by (fault) (1, group without (job) (
            ibsweep:alarm_reported
            unless on (job, instance, fault) (
              ibsweep:alarm_brought + 900 > on (job, instance, fabric) group_left () ibsweep:collector_live
              and on (fabric) count by (fabric) (
                ibsweep:collector_live
                unless on (job, instance, fabric) ib_collector_ports_read * ib_collector_mads == 0) > 1)))

      - alert: InfiniBandAlarm
        expr: |
          group by (fault, fabric, kind, severity, node, node_guid, port, peer, peer_port) (
            ibsweep:alarm{fabric!="", kind!="collector_blind"})
        annotations:
          summary: &message >-
            {{ range printf "ibsweep:alarm{fault=%q}" $labels.fault | query
            }}{{ .Labels.message }}{{ end }}

      # Many hosts probe one peer.
      - alert: InfiniBandPeerAlarm
        expr: |
          group by (fault, kind, severity, peer) (ibsweep:alarm{fabric="", peer!=""})
        annotations:
          summary: *message

      - alert: InfiniBandHostAlarm
        expr: |
          group by (fault, instance, fabric, kind, severity, device, port) (
            ibsweep:alarm{kind="collector_blind"} or ibsweep:alarm{fabric="", peer=""})
        annotations:
          summary: *message

      # The ranges bridge a failed scrape.
      - record: ibsweep:event
        expr: |
          group by (fabric, kind, severity, message) (
            last_over_time(ib_event_info{kind=~"hosts_down|sm_changed|cable_replaced|notifications_held"}[2m])
            and on (job, instance, fabric) last_over_time(ibsweep:collector_live[2m]))

      - alert: InfiniBandEvent
        expr: group by (fabric, kind, severity) (ibsweep:event)
        annotations:
          summary: >-
            {{ range printf "topk(5, ibsweep:event{fabric=%q, kind=%q, severity=%q})"
            $labels.fabric $labels.kind $labels.severity | query | sortByLabel "message"
            }}{{ .Labels.message }} {{ end }}This alert ends by itself, which is no all-clear.

      - alert: InfiniBandFabricUnwatched
        expr: min by (fabric) (ibsweep:collector_silent) > 12 unless on (fabric) ibsweep:collector_live
        labels:
          severity: critical
        annotations:
          summary: >-
            No collector of {{ $labels.fabric }} reports, so no new fault will page.
            Check the agent, its log, and whether its target is up.

      - alert: InfiniBandCollectorSilent
        expr: |
          (ibsweep:collector_silent > 12 unless ibsweep:collector_live)
          and on (fabric) count by (fabric) (ibsweep:collector_known) > 1
        labels:
          severity: warning
        annotations:
          summary: >-
            The collector of {{ $labels.fabric }} on {{ $labels.instance }}, one of
            several, is silent. Check the agent, its log, and whether its target is up.

      # A critical finding, such as collector_blind, would have paged by itself.
      - alert: InfiniBandCollectorReadsNothing
        expr: |
          group by (job, instance, fabric) (
            ib_collector_ports_read{fabric!=""} * ib_collector_mads + ib_collector_findings_critical == 0)
          and ibsweep:collector_live
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: >-
            The collector of {{ $labels.fabric }} on {{ $labels.instance }} runs, but
            reads no port: see its log.

      - alert: InfiniBandCablesUnread
        expr: |
          group by (job, instance, fabric) (
            ib_collector_health_ports_read < 0.9 * max_over_time(ib_collector_health_ports_read[1d])
            and ib_collector_health_ports_missed - min_over_time(ib_collector_health_ports_missed[1d])
              > 0.1 * max_over_time(ib_collector_health_ports_read[1d]))
          and ibsweep:collector_live
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: >-
            The collector of {{ $labels.fabric }} on {{ $labels.instance }} has stopped
            reading many cables and sensors: see its log, and whether the VS_Key has changed.
