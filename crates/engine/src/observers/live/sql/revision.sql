-- A digest that changes whenever a page may have to reload. Every open page asks for it, so each
-- part reads a small table, a partial index or one end of an index.
SELECT md5(
    concat_ws(
        ' ',
        floor(extract(EPOCH FROM now()) / 15),
        (SELECT seq FROM audit_events WHERE action <> 'access.refused' ORDER BY seq DESC LIMIT 1),
        (SELECT max(id) FROM arrivals), (SELECT max(id) FROM failures),
        (SELECT string_agg(concat(problem, partial), '' ORDER BY queue_id) FROM intake_health),
        (SELECT string_agg(concat(done, finished_at), ' ' ORDER BY queue_id) FROM regroupings),
        (SELECT concat(due_at IS NULL, checked_at) FROM checkup),
        (SELECT string_agg(id::text, ' ' ORDER BY id) FROM alerts WHERE resolved_at IS NULL),
        (
            SELECT concat(count(*), sum(told_firing::int), sum(failures))
            FROM deliveries
            WHERE due_at IS NOT NULL
        ),
        (SELECT sum(done + skipped) FROM tasks WHERE done + skipped < total),
        (
            SELECT sum(prepared + (SELECT sum(not_sent) FROM stages WHERE replay_id = r.id))
            FROM replays r
            WHERE due_at IS NOT NULL AND state IN ('preparing', 'rejected', 'cancelled', 'expired')
        ),
        (
            SELECT
                string_agg(
                    concat(r.status, s.watch_until, s.waiting_for, s.failing),
                    ' ' ORDER BY r.id
                )
            FROM replays r
            JOIN stages s ON (s.replay_id, s.number) = (r.id, r.stage)
            WHERE r.state = 'running'
        )
    )
) AS "revision!"
