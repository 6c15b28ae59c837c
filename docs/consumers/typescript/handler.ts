import { SQS } from "@aws-sdk/client-sqs";
import type { SQSBatchResponse, SQSEvent, SQSRecord } from "aws-lambda";
import { processOrder, ValidationError } from "./orders";

const sqs = new SQS();

export async function handler({ Records: records }: SQSEvent): Promise<SQSBatchResponse> {
  const failed: SQSRecord[] = [];
  for (const record of records) {
    const mustWait = isFifo(record) && failed.length > 0;
    if (mustWait || !(await settle(record))) failed.push(record);
  }
  return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
}

/** True if Lambda may delete the message, because it is processed or parked. */
async function settle(record: SQSRecord): Promise<boolean> {
  const { messageId } = record;
  try {
    await processOrder(record.body);
    return true;
  } catch (error) {
    log({ level: "ERROR", message: "orders.message.failed", messageId, error: describe(error) });
    try {
      if (error instanceof ValidationError) {
        await park(record, error);
        return true;
      }
      await backOff(record);
    } catch (trouble) {
      log({ level: "WARN", message: "orders.message.left_in_queue", messageId, reason: String(trouble) });
    }
    return false;
  }
}

async function backOff(record: SQSRecord) {
  const ceiling = Math.min(900, 30 * 2 ** (attempts(record) - 1));
  await sqs.changeMessageVisibility({
    QueueUrl: process.env.QUEUE_URL,
    ReceiptHandle: record.receiptHandle,
    VisibilityTimeout: Math.round((ceiling / 2) * (1 + Math.random())),
  });
}

async function park(record: SQSRecord, error: Error) {
  const attributes = Object.entries(record.messageAttributes).map(([name, { dataType, stringValue, binaryValue }]) => [
    name,
    binaryValue
      ? { DataType: dataType, BinaryValue: Buffer.from(binaryValue, "base64") }
      : { DataType: dataType, StringValue: stringValue },
  ]);
  await sqs.sendMessage({
    QueueUrl: process.env.DLQ_URL,
    MessageBody: JSON.stringify({
      original: { messageId: record.messageId },
      error: describe(error),
      consumerVersion: process.env.AWS_LAMBDA_FUNCTION_VERSION,
      attempts: attempts(record),
      payload: record.body,
    }),
    MessageAttributes: Object.fromEntries(attributes),
    MessageGroupId: record.attributes.MessageGroupId,
    MessageDeduplicationId: isFifo(record) ? record.messageId : undefined,
  });
}

/** `JSON.stringify` alone turns an Error into `{}`. */
function describe(error: unknown): object {
  if (!(error instanceof Error)) return { name: "Error", message: String(error) };
  const { name, message, stack, cause } = error;
  return { name, message, stack, cause: cause ? describe(cause) : undefined };
}

const isFifo = (record: SQSRecord) => record.eventSourceARN.endsWith(".fifo");
const attempts = (record: SQSRecord) => Number(record.attributes.ApproximateReceiveCount);
const log = (line: object) => process.stdout.write(`${JSON.stringify(line)}\n`);
