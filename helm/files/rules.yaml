# Spanwatch cannot report its own failure, so send these by a route that does not pass through it.
groups:
  - name: spanwatch
    rules:
      # A counter appears with its first count, which increase() does not see, so a new one counts in full.
      - record: instance_stage:spanwatch_dead_letters:increase1h
        expr: >-
          (spanwatch_dead_letters_total{job="spanwatch"} > 0 unless spanwatch_dead_letters_total{job="spanwatch"} offset 1h)
          or increase(spanwatch_dead_letters_total{job="spanwatch"}[1h])
      - record: instance_target:spanwatch_delivery_failures:increase15m
        expr: >-
          (spanwatch_delivery_failures_total{job="spanwatch"} unless spanwatch_delivery_failures_total{job="spanwatch"} offset 15m)
          or increase(spanwatch_delivery_failures_total{job="spanwatch"}[15m])

      - alert: SpanwatchFindingLost
        expr: sum by (job) (instance_stage:spanwatch_dead_letters:increase1h{job="spanwatch", stage="alerting"}) > 0
        labels: { severity: critical }
        annotations:
          summary: The alerting stage could not use a record, so an alert may not have been raised. Read the dead letters.
      - alert: SpanwatchDataRefused
        expr: sum by (job, stage) (instance_stage:spanwatch_dead_letters:increase1h{job="spanwatch", stage!="alerting"}) > 0
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.stage }} stage could not use some records. Read the dead letters.
      # Retries come after 1, 2, 4 ... 600 s, so a target that stays down fails in every 15 minutes. A blip does not last.
      - alert: SpanwatchDeliveryFailing
        expr: sum by (job, target) (instance_target:spanwatch_delivery_failures:increase15m{job="spanwatch"}) > 0
        for: 16m
        labels: { severity: critical }
        annotations:
          summary: Alerts are not reaching {{ $labels.target }}. See the delivery log.
      # Some refusals are never tried again, so a single failure needs a look too.
      - alert: SpanwatchDeliveryFailed
        expr: sum by (job, target) (instance_target:spanwatch_delivery_failures:increase15m{job="spanwatch"}) > 0
        labels: { severity: warning }
        annotations:
          summary: An attempt to deliver to {{ $labels.target }} failed. See in the delivery log whether a later one got through.

      # Passes are rare, so any that waits is a backlog.
      - alert: SpanwatchLagging
        expr: >-
          max by (job, stage) (
            spanwatch_lag_messages{job="spanwatch"} > 100 or spanwatch_lag_messages{job="spanwatch", stage="deflection"} > 0
          )
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.stage }} stage has been behind for 10 minutes, so its results are late.
      - alert: SpanwatchStageStopped
        expr: >-
          absent(spanwatch_lag_messages{job="spanwatch", stage="strain"})
          or absent(spanwatch_lag_messages{job="spanwatch", stage="deflection"})
          or absent(spanwatch_lag_messages{job="spanwatch", stage="alerting"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No process is running the {{ $labels.stage }} stage.
      - alert: SpanwatchNotReady
        expr: up{job="spanwatch"} == 0 or spanwatch_ready{job="spanwatch"} == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is down, stalled or catching up. Its /readyz says which."
