# For `promtool test rules`.
rule_files: [../deploy/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="boresight", instance="never-up"}', values: 0x10 }
      - { series: 'up{job="boresight", instance="alive"}', values: 1x10 }
      - { series: 'boresight_healthy{job="boresight", instance="alive"}', values: 1x10 }
      - { series: 'up{job="pods", instance="died"}', values: 1 1 0x8 }
      - { series: 'boresight_healthy{job="pods", instance="died"}', values: 1 1 stale }
      - { series: 'up{job="pods", instance="no-game-server"}', values: 1 1 0x8 }
    alert_rule_test:
      - alertname: BoresightDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { job: boresight, instance: never-up }
            exp_annotations: { summary: The server does not answer. }
          - exp_labels: { job: pods, instance: died }
            exp_annotations: { summary: The server does not answer. }
