# Every Nixie process reports the same database-wide figures, so the rules take the highest.
# They assume one Nixie database. For several, add the label that tells them apart to each `by`,
# and give each its own NixieAbsent.
# Scrape `metrics_listen`, or send a viewer's token: the rules cover only the queues that it sees.
groups:
  - name: nixie
    rules:
      - alert: NixieAbsent
        expr: absent(nixie_build_info)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No Nixie process is reporting
          description: Nixie's own alerts are silent. Dead letters wait in SQS until they expire.

      # By process, because each has its own connections.
      - alert: NixieDatabaseDown
        expr: nixie_database_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Nixie on {{ $labels.instance }} cannot reach Postgres
          description: This process takes in nothing, replays nothing and sends no alerts.

      - alert: NixieWorkerDown
        expr: nixie_worker_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Nixie's {{ $labels.worker }} worker on {{ $labels.instance }} makes no progress
          description: It stalled or panicked, and a restart has not helped. The log says which.

      - alert: NixieWorkerRestarting
        expr: increase(nixie_worker_restarts_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Nixie on {{ $labels.instance }} restarted its {{ $labels.worker }} worker
          description: It stalled or panicked. The log says which.

      - alert: NixieIntakeDown
        expr: max by (queue) (nixie_intake_up) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Intake from {{ $labels.queue }} is down
          description: Dead letters wait in SQS until they expire. The Queues page gives the reason.

      - alert: NixieIntakeStalled
        expr: time() - max by (queue) (nixie_intake_last_poll_timestamp_seconds) > 30 * 60
        labels: { severity: critical }
        annotations:
          summary: Nixie has not polled {{ $labels.queue }} for 30 minutes
          description: Dead letters wait in SQS until they expire.

      - alert: NixieIntakePartial
        expr: max by (queue) (nixie_intake_partial) == 1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Nixie sees only part of {{ $labels.queue }}
          description: The messages that it cannot reach can expire unseen.

      - alert: NixieMessagesParked
        expr: max by (queue) (nixie_messages{state="parked"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Messages parked in {{ $labels.queue }}: {{ $value | printf \"%.0f\" }}"
          description: Replay them once the cause is fixed, or discard them.

      - alert: NixieParkedTooLong
        expr: max by (queue) (nixie_oldest_parked_age_seconds) > 3 * 24 * 60 * 60
        labels: { severity: critical }
        annotations:
          summary: A message in {{ $labels.queue }} has waited for more than 3 days
          description: SQS keeps a message for 4 days by default, and under copy intake it still expires there.

      - alert: NixieSendsInDoubt
        expr: max by (queue) (nixie_messages{state="in_doubt"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Sends in doubt in {{ $labels.queue }}: {{ $value | printf \"%.0f\" }}"
          description: SQS may or may not have taken them. An approver must settle them.

      - alert: NixieReplayHalted
        expr: max by (queue) (nixie_replays{state="halted"}) > 0
        labels: { severity: warning }
        annotations:
          summary: A replay of {{ $labels.queue }} has halted
          description: The replay's page gives the reason.

      - alert: NixieAlertDeliveryFailing
        expr: max by (route) (nixie_alert_deliveries_failing) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Nixie cannot deliver alerts to {{ $labels.route }}
          description: The owners behind this route are not being told.
