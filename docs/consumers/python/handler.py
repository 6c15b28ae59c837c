import base64
import json
import os
import random
import traceback
from typing import Any

import boto3

from orders import ValidationError, process_order

Record = dict[str, Any]

sqs = boto3.client("sqs")


def handler(event: dict[str, list[Record]], _context: object) -> dict[str, list[dict[str, str]]]:
    failed: list[Record] = []
    for record in event["Records"]:
        must_wait = is_fifo(record) and len(failed) > 0
        if must_wait or not settle(record):
            failed.append(record)
    return {"batchItemFailures": [{"itemIdentifier": record["messageId"]} for record in failed]}


def settle(record: Record) -> bool:
    """True if Lambda may delete the message, because it is processed or parked."""
    message_id = record["messageId"]
    try:
        process_order(record["body"])
    except Exception as error:
        log(level="ERROR", message="orders.message.failed", messageId=message_id, error=describe(error))
        try:
            if isinstance(error, ValidationError):
                park(record, error)
                return True
            back_off(record)
        except Exception as trouble:
            log(level="WARN", message="orders.message.left_in_queue", messageId=message_id, reason=str(trouble))
        return False
    return True


def back_off(record: Record) -> None:
    ceiling = min(900, 30 * 2 ** (attempts(record) - 1))
    sqs.change_message_visibility(
        QueueUrl=os.environ["QUEUE_URL"],
        ReceiptHandle=record["receiptHandle"],
        VisibilityTimeout=random.randint(ceiling // 2, ceiling),
    )


def park(record: Record, error: Exception) -> None:
    envelope = {
        "original": {"messageId": record["messageId"]},
        "error": describe(error),
        "consumerVersion": os.environ["AWS_LAMBDA_FUNCTION_VERSION"],
        "attempts": attempts(record),
        "payload": record["body"],
    }
    request: dict[str, Any] = {
        "QueueUrl": os.environ["DLQ_URL"],
        "MessageBody": json.dumps(envelope),
        "MessageAttributes": {name: sendable(value) for name, value in record["messageAttributes"].items()},
    }
    if group := record["attributes"].get("MessageGroupId"):
        request["MessageGroupId"] = group
    if is_fifo(record):
        request["MessageDeduplicationId"] = record["messageId"]
    sqs.send_message(**request)


def sendable(attribute: dict[str, Any]) -> dict[str, Any]:
    if attribute.get("binaryValue"):
        return {"DataType": attribute["dataType"], "BinaryValue": base64.b64decode(attribute["binaryValue"])}
    return {"DataType": attribute["dataType"], "StringValue": attribute["stringValue"]}


def describe(error: Exception) -> dict[str, str]:
    return {"name": type(error).__name__, "message": str(error), "stack": "".join(traceback.format_exception(error))}


def is_fifo(record: Record) -> bool:
    return str(record["eventSourceARN"]).endswith(".fifo")


def attempts(record: Record) -> int:
    return int(record["attributes"]["ApproximateReceiveCount"])


def log(**line: object) -> None:
    print(json.dumps(line), flush=True)
