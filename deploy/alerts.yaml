# Prometheus alerting rules.
groups:
  - name: boresight
    rules:
      # A dead server has no metrics of its own. Under another job name, it is known by those that it had.
      - alert: BoresightDown
        expr: up{job=~".*boresight.*"} == 0 or (up == 0 and on (job, instance) last_over_time(boresight_healthy[1d]))
        for: 1m
        annotations:
          summary: The server does not answer.
      - alert: BoresightStalled
        expr: boresight_healthy == 0
        for: 30s
        annotations:
          summary: A worker has stopped ticking, or a thread has failed. /healthz says which.
      - alert: BoresightTicksLate
        expr: rate(boresight_ticks_late_total[5m]) / rate(boresight_ticks_total[5m]) > 0.01
        for: 5m
        annotations:
          summary: Over 1% of ticks are late. The server is short of CPU.
      - alert: BoresightCommandsLate
        expr: rate(boresight_commands_on_time_total[5m]) / rate(boresight_player_ticks_total[5m]) < 0.95
        for: 5m
        annotations:
          summary: Over 5% of commands miss their tick. Look at the network and the socket's buffers.
      - alert: BoresightMatchFailed
        expr: increase(boresight_matches_failed_total[10m]) > 0
        annotations:
          summary: A match failed. Its replay runs up to the failure.
      - alert: BoresightReplayFailed
        expr: increase(boresight_replays_failed_total[10m]) > 0
        annotations:
          summary: A replay could not be written whole. Look at the disk.
      - alert: BoresightResultsFailing
        expr: increase(boresight_results_retried_total[5m]) > 0
        for: 10m
        annotations:
          summary: The backend does not take results. Each is given up after an hour, and logged.
