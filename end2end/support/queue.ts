import { randomUUID } from "node:crypto";
import { type Message, type SendMessageRequest, SQS } from "@aws-sdk/client-sqs";
import { isolated } from "./servers";

export class Queue {
  readonly name: string;
  readonly url: string;
  readonly arn: string;
  private readonly sqs: SQS;

  constructor(
    endpoint: string,
    private readonly fifo: boolean,
  ) {
    this.name = randomUUID() + (fifo ? ".fifo" : "");
    this.url = `${endpoint}/000000000000/${this.name}`;
    this.arn = `arn:aws:sqs:${isolated.AWS_REGION}:000000000000:${this.name}`;
    const credentials = { accessKeyId: "dummy", secretAccessKey: "dummy" };
    this.sqs = new SQS({ endpoint, region: isolated.AWS_REGION, credentials });
  }

  async create() {
    const Attributes = { VisibilityTimeout: "600", ...(this.fifo && { FifoQueue: "true" }) };
    await this.sqs.createQueue({ QueueName: this.name, Attributes });
    return this;
  }

  /** SQS then moves a message on its second receive. */
  async redriveTo(dlq: Queue) {
    const RedrivePolicy = JSON.stringify({ deadLetterTargetArn: dlq.arn, maxReceiveCount: 1 });
    await this.sqs.setQueueAttributes({ QueueUrl: this.url, Attributes: { RedrivePolicy } });
  }

  async send(body: string, extras: Partial<SendMessageRequest> = {}) {
    const ordering = this.fifo && { MessageGroupId: "customer-1", MessageDeduplicationId: randomUUID() };
    const sent = await this.sqs.sendMessage({ QueueUrl: this.url, MessageBody: body, ...ordering, ...extras });
    return sent.MessageId;
  }

  async receive() {
    const { Messages = [] } = await this.sqs.receiveMessage({
      QueueUrl: this.url,
      MaxNumberOfMessages: 10,
      MessageAttributeNames: ["All"],
      MessageSystemAttributeNames: ["All"],
    });
    return Messages;
  }

  /** Ends the message's visibility timeout, in place of waiting for it. */
  async release({ ReceiptHandle }: Message) {
    await this.sqs.changeMessageVisibility({ QueueUrl: this.url, ReceiptHandle, VisibilityTimeout: 0 });
  }

  async delete({ ReceiptHandle }: Message) {
    await this.sqs.deleteMessage({ QueueUrl: this.url, ReceiptHandle });
  }
}
