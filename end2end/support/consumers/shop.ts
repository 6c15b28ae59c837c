import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import type { RequestListener } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import pg from "pg";
import { Queue } from "../queue";
import { serve } from "../servers";
import { test as base } from "../services";
import { invoke, runtimes, SOURCES, toRecord } from "./lambda";

export type Language = keyof typeof runtimes;
type Commands = Record<Language, string[]>;

/** What surrounds a consumer: its queues, its database and a tax service. */
export class Shop {
  /** The tax on an order in cents, or nothing for an HTTP 503. */
  tax: (orderId: string) => Promise<number | undefined> | number | undefined = () => 100;
  /** SQS denies the consumer this action. */
  denied?: "SendMessage" | "ChangeMessageVisibility";
  /** The visibility timeouts that the consumer has set, in seconds. */
  delays: number[] = [];
  env: NodeJS.ProcessEnv = {};

  constructor(
    readonly queue: Queue,
    readonly dlq: Queue,
    readonly db: pg.Client,
    private readonly command: string[],
  ) {}

  /** Delivers one batch and, as Lambda does, deletes what is not reported. The rest can be received at once. */
  async deliver() {
    const batch = await this.queue.receive();
    const records = batch.map((message) => toRecord(message, this.queue.arn));
    const result = await invoke(this.command, this.env, records);
    for (const message of batch) {
      await (result.failed.includes(message.MessageId ?? "")
        ? this.queue.release(message)
        : this.queue.delete(message));
    }
    return result;
  }

  /** In the order of writing, as `orderId:taxCents`. */
  async invoices(): Promise<string[]> {
    const { rows } = await this.db.query("SELECT order_id || ':' || tax_cents AS invoice FROM invoices");
    return rows.map((row) => row.invoice);
  }

  /** Ends the consumer's database connections, as a failover would. */
  async dropConnections() {
    await this.db.query(`SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
      WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`);
  }

  taxService: RequestListener = async (request, response) => {
    const cents = await this.tax(new URLSearchParams(request.url?.split("?")[1]).get("orderId") ?? "");
    response.writeHead(cents === undefined ? 503 : 200).end(cents?.toString());
  };

  sqsProxy(endpoint: string): RequestListener {
    return async (request, response) => {
      const target = String(request.headers["x-amz-target"]);
      const headers = { "content-type": "application/x-amz-json-1.0", "x-amz-target": target };
      const body = await text(request);
      if (target === `AmazonSQS.${this.denied}`) {
        response.writeHead(403, headers).end(JSON.stringify({ __type: "AccessDenied", message: "Access is denied" }));
        return;
      }
      const reply = await fetch(endpoint, { method: "POST", headers, body });
      if (reply.ok && target.endsWith("Visibility")) this.delays.push(JSON.parse(body).VisibilityTimeout);
      response.writeHead(reply.status, headers).end(await reply.text());
    };
  }
}

export const test = base.extend<{ language: Language; fifo: boolean; shop: Shop }, { commands: Commands }>({
  language: ["TypeScript", { option: true }],
  fifo: [false, { option: true }],

  commands: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const scratch = mkdtempSync(join(tmpdir(), "nixie-handler-"));
      await use({ TypeScript: runtimes.TypeScript(scratch), Python: runtimes.Python(scratch) });
      rmSync(scratch, { recursive: true });
    },
    { scope: "worker" },
  ],

  shop: async ({ sqs, postgres, commands, language, fifo }, use) => {
    const db = new pg.Client(postgres.url);
    await db.connect();
    await db.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    await db.query(readFileSync(join(SOURCES, "schema.sql"), "utf8"));
    const newQueue = () => new Queue(sqs.url, fifo).create();
    const shop = new Shop(await newQueue(), await newQueue(), db, commands[language]);
    const [tax, proxy] = await Promise.all([serve(shop.taxService), serve(shop.sqsProxy(sqs.url))]);
    shop.env = {
      AWS_ENDPOINT_URL: proxy.url,
      QUEUE_URL: shop.queue.url.replace(sqs.url, proxy.url),
      DLQ_URL: shop.dlq.url.replace(sqs.url, proxy.url),
      DATABASE_URL: postgres.url,
      TAX_URL: tax.url,
    };
    await use(shop);
    await Promise.all([tax.stop(), proxy.stop(), db.end()]);
  },
});
