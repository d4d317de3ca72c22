# An Alertmanager for ibsweep.rules.yml. Put your pager in place of the webhook,
# or copy the inner route and the inhibition into the configuration that you have.
route:
  receiver: pager
  routes:
    - matchers: ['alertname =~ "InfiniBand.*"']
      # Each alert by itself: a group is sent again whenever a member comes or goes.
      group_by: ["..."]
      # ibsweep has already waited, and limited storms.
      group_wait: 0s
      group_interval: 30s
      repeat_interval: 24h

inhibit_rules:
  - source_matchers: ['alertname = "InfiniBandFabricUnwatched"']
    target_matchers: ['alertname = "InfiniBandCollectorSilent"']
    equal: [fabric]

receivers:
  - name: pager
    webhook_configs:
      - url: http://127.0.0.1:5001/
        send_resolved: true
