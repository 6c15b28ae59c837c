# Each rule is checked in the last minute that it is quiet and the first that it fires.
rule_files: [nixie.rules.yml]

tests:
  - name: the last process dies
    interval: 1m
    input_series:
      - { series: 'nixie_build_info{instance="a", version="1"}', values: 1 stale }
      - { series: 'nixie_build_info{instance="b", version="1"}', values: 1x9 stale }
    alert_rule_test:
      - { alertname: NixieAbsent, eval_time: 14m, exp_alerts: [] }
      - alertname: NixieAbsent
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No Nixie process is reporting
              description: Nixie's own alerts are silent. Dead letters wait in SQS until they expire.

  - name: one process loses the database
    interval: 1m
    input_series:
      - { series: 'nixie_database_up{instance="a"}', values: 1x5 }
      - { series: 'nixie_database_up{instance="b"}', values: 1 0x4 }
    alert_rule_test:
      - { alertname: NixieDatabaseDown, eval_time: 2m, exp_alerts: [] }
      - alertname: NixieDatabaseDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { instance: b, severity: critical }
            exp_annotations:
              summary: Nixie on b cannot reach Postgres
              description: This process takes in nothing, replays nothing and sends no alerts.

  - name: a worker stalls, and a restart does not help
    interval: 1m
    input_series:
      - { series: 'nixie_worker_up{instance="a", worker="alerts"}', values: 1 1 0x4 }
      - { series: 'nixie_worker_restarts_total{instance="a", worker="alerts"}', values: 0 0 1x4 }
    alert_rule_test:
      - { alertname: NixieWorkerRestarting, eval_time: 1m, exp_alerts: [] }
      - alertname: NixieWorkerRestarting
        eval_time: 2m
        exp_alerts:
          - exp_labels: { instance: a, worker: alerts, severity: warning }
            exp_annotations:
              summary: Nixie on a restarted its alerts worker
              description: It stalled or panicked. The log says which.
      - { alertname: NixieWorkerDown, eval_time: 3m, exp_alerts: [] }
      - alertname: NixieWorkerDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { instance: a, worker: alerts, severity: critical }
            exp_annotations:
              summary: Nixie's alerts worker on a makes no progress
              description: It stalled or panicked, and a restart has not helped. The log says which.

  - name: intake stays down
    interval: 1m
    input_series:
      - { series: 'nixie_intake_up{instance="a", queue="orders"}', values: 1 0x9 }
      - { series: 'nixie_intake_up{instance="b", queue="orders"}', values: 1 0x9 }
      - { series: 'nixie_intake_up{instance="a", queue="payments"}', values: 1 0 0 1x7 }
    alert_rule_test:
      - { alertname: NixieIntakeDown, eval_time: 5m, exp_alerts: [] }
      - alertname: NixieIntakeDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: { queue: orders, severity: critical }
            exp_annotations:
              summary: Intake from orders is down
              description: Dead letters wait in SQS until they expire. The Queues page gives the reason.

  - name: polling stops
    interval: 1m
    input_series:
      - { series: 'nixie_intake_last_poll_timestamp_seconds{instance="a", queue="orders"}', values: 0 60x40 }
      - { series: 'nixie_intake_last_poll_timestamp_seconds{instance="b", queue="orders"}', values: 0 60x40 }
      - { series: 'nixie_intake_last_poll_timestamp_seconds{instance="a", queue="payments"}', values: 0+60x40 }
    alert_rule_test:
      - { alertname: NixieIntakeStalled, eval_time: 31m, exp_alerts: [] }
      - alertname: NixieIntakeStalled
        eval_time: 32m
        exp_alerts:
          - exp_labels: { queue: orders, severity: critical }
            exp_annotations:
              summary: Nixie has not polled orders for 30 minutes
              description: Dead letters wait in SQS until they expire.

  - name: intake stays partial
    interval: 1m
    input_series:
      - { series: 'nixie_intake_partial{instance="a", queue="orders"}', values: 0 1x40 }
      - { series: 'nixie_intake_partial{instance="b", queue="orders"}', values: 0 1x40 }
    alert_rule_test:
      - { alertname: NixieIntakePartial, eval_time: 30m, exp_alerts: [] }
      - alertname: NixieIntakePartial
        eval_time: 31m
        exp_alerts:
          - exp_labels: { queue: orders, severity: warning }
            exp_annotations:
              summary: Nixie sees only part of orders
              description: The messages that it cannot reach can expire unseen.

  - name: two processes count parked messages once
    interval: 1m
    input_series:
      - { series: 'nixie_messages{instance="a", queue="orders", state="parked"}', values: 0 1200000x9 }
      - { series: 'nixie_messages{instance="b", queue="orders", state="parked"}', values: 0 1200000x9 }
      - { series: 'nixie_messages{instance="a", queue="payments", state="replayed"}', values: 7x10 }
    alert_rule_test:
      - { alertname: NixieMessagesParked, eval_time: 5m, exp_alerts: [] }
      - alertname: NixieMessagesParked
        eval_time: 6m
        exp_alerts:
          - exp_labels: { queue: orders, severity: warning }
            exp_annotations:
              summary: "Messages parked in orders: 1200000"
              description: Replay them once the cause is fixed, or discard them.

  - name: a message passes three days
    interval: 1m
    input_series:
      - { series: 'nixie_oldest_parked_age_seconds{instance="a", queue="orders"}', values: 259140+60x5 }
      - { series: 'nixie_oldest_parked_age_seconds{instance="b", queue="orders"}', values: 259140+60x5 }
    alert_rule_test:
      - { alertname: NixieParkedTooLong, eval_time: 1m, exp_alerts: [] }
      - alertname: NixieParkedTooLong
        eval_time: 2m
        exp_alerts:
          - exp_labels: { queue: orders, severity: critical }
            exp_annotations:
              summary: A message in orders has waited for more than 3 days
              description: SQS keeps a message for 4 days by default, and under copy intake it still expires there.

  - name: sends stay in doubt
    interval: 1m
    input_series:
      - { series: 'nixie_messages{instance="a", queue="orders", state="in_doubt"}', values: 0 2x9 }
      - { series: 'nixie_messages{instance="b", queue="orders", state="in_doubt"}', values: 0 2x9 }
      - { series: 'nixie_messages{instance="a", queue="orders", state="parked"}', values: 7x10 }
    alert_rule_test:
      - { alertname: NixieSendsInDoubt, eval_time: 5m, exp_alerts: [] }
      - alertname: NixieSendsInDoubt
        eval_time: 6m
        exp_alerts:
          - exp_labels: { queue: orders, severity: warning }
            exp_annotations:
              summary: "Sends in doubt in orders: 2"
              description: SQS may or may not have taken them. An approver must settle them.

  - name: a running replay halts
    interval: 1m
    input_series:
      - { series: 'nixie_replays{instance="a", queue="orders", state="halted"}', values: 0 0 1 }
      - { series: 'nixie_replays{instance="b", queue="orders", state="halted"}', values: 0 0 1 }
      - { series: 'nixie_replays{instance="a", queue="orders", state="running"}', values: 1 1 0 }
    alert_rule_test:
      - { alertname: NixieReplayHalted, eval_time: 1m, exp_alerts: [] }
      - alertname: NixieReplayHalted
        eval_time: 2m
        exp_alerts:
          - exp_labels: { queue: orders, severity: warning }
            exp_annotations:
              summary: A replay of orders has halted
              description: The replay's page gives the reason.

  - name: a route keeps failing
    interval: 1m
    input_series:
      - { series: 'nixie_alert_deliveries_failing{instance="a", route="on-call"}', values: 0 3x15 }
      - { series: 'nixie_alert_deliveries_failing{instance="b", route="on-call"}', values: 0 3x15 }
      - { series: 'nixie_alert_deliveries_failing{instance="a", route="chat"}', values: 0 1 1 0x13 }
    alert_rule_test:
      - { alertname: NixieAlertDeliveryFailing, eval_time: 10m, exp_alerts: [] }
      - alertname: NixieAlertDeliveryFailing
        eval_time: 11m
        exp_alerts:
          - exp_labels: { route: on-call, severity: critical }
            exp_annotations:
              summary: Nixie cannot deliver alerts to on-call
              description: The owners behind this route are not being told.
