rule_files: [../../../helm/files/rules.yaml]
tests:
  - name: a first dead letter is seen, and forgotten after an hour
    interval: 1m
    input_series:
      - { series: 'spanwatch_dead_letters_total{job="spanwatch", stage="alerting"}', values: _x9 1x90 }
      - { series: 'spanwatch_dead_letters_total{job="spanwatch", stage="strain"}', values: 0x79 3x20 }
    promql_expr_test:
      - { eval_time: 5m, expr: &dead 'count by (alertname) (ALERTS{alertname=~".*(Lost|Refused)"})', exp_samples: [] }
      - { eval_time: 11m, expr: *dead, exp_samples: [{ labels: '{alertname="SpanwatchFindingLost"}', value: 1 }] }
      - { eval_time: 75m, expr: *dead, exp_samples: [] }
      - { eval_time: 82m, expr: *dead, exp_samples: [{ labels: '{alertname="SpanwatchDataRefused"}', value: 1 }] }

  - name: a blip warns, and a target that stays down is critical
    interval: 1m
    input_series:
      - { series: 'spanwatch_delivery_failures_total{job="spanwatch", target="blip"}', values: 1x60 }
      - { series: 'spanwatch_delivery_failures_total{job="spanwatch", target="down"}', values: 9x9 10x9 11x9 12x9 13x9 }
    promql_expr_test:
      - eval_time: 1m
        expr: &delivery count by (severity, target) (ALERTS{alertname=~".*Delivery.*", alertstate="firing"})
        exp_samples:
          - { labels: '{severity="warning", target="blip"}', value: 1 }
          - { labels: '{severity="warning", target="down"}', value: 1 }
      - eval_time: 17m
        expr: *delivery
        exp_samples: &down
          - { labels: '{severity="warning", target="down"}', value: 1 }
          - { labels: '{severity="critical", target="down"}', value: 1 }
      - { eval_time: 39m, expr: *delivery, exp_samples: *down }

  - name: lasting lag, a stage that nobody runs and a stalled process fire, and a burst does not
    interval: 1m
    input_series:
      - { series: 'spanwatch_lag_messages{job="spanwatch", stage="strain"}', values: 0x4 5000x5 20x30 }
      - { series: 'spanwatch_lag_messages{job="spanwatch", stage="deflection"}', values: 0x9 2x30 }
      - { series: 'spanwatch_lag_messages{job="spanwatch", stage="alerting"}', values: 0x12 stale }
      - { series: 'spanwatch_ready{job="spanwatch", instance="stalled"}', values: 1x11 0x30 }
      - { series: 'up{job="spanwatch", instance="dead"}', values: 1x11 0x30 }
    promql_expr_test:
      - { eval_time: 15m, expr: &firing 'count by (alertname, stage) (ALERTS{alertstate="firing"})', exp_samples: [] }
      - eval_time: 21m
        expr: *firing
        exp_samples:
          - { labels: '{alertname="SpanwatchLagging", stage="deflection"}', value: 1 }
          - { labels: '{alertname="SpanwatchStageStopped", stage="alerting"}', value: 1 }
          - { labels: '{alertname="SpanwatchNotReady"}', value: 2 }
