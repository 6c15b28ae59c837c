"""A real Celery app on the emulator. `publish` sends a task with a bad argument, and `work` runs a worker."""

import os
import sys

from celery import Celery

app = Celery("shop", broker="sqs://")
app.conf.update(
    broker_transport_options={
        "region": os.environ["AWS_REGION"],
        "predefined_queues": {"orders": {"url": os.environ["QUEUE_URL"]}},
        "wait_time_seconds": 0,
        "polling_interval": 0.1,
    },
    task_default_queue="orders",
    # A task that fails is not acknowledged, so SQS dead-letters it.
    task_acks_late=True,
    task_acks_on_failure_or_timeout=False,
    worker_enable_remote_control=False,
)


@app.task(name="shop.ship", bind=True)
def ship(task, order, quantity, password):
    count = int(quantity)
    with open("shipped.txt", "a") as shipped:
        print(task.request.id, order, count, password, task.request.argsrepr, file=shipped)


if sys.argv[1] == "publish":
    print(ship.delay(48113, "two", password="hunter2").id)
else:
    app.worker_main(["worker", "--pool=solo", "--without-mingle", "--without-gossip", "--without-heartbeat"])
