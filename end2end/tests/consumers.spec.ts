// The example consumers in docs/consumers. Every scenario runs against each language.

import { expect } from "@playwright/test";
import { test } from "../support/consumers/api";
import type { Shop } from "../support/consumers/shop";

const order = (orderId: string) => JSON.stringify({ orderId });
const expireLeases = (shop: Shop) => shop.db.query("UPDATE leases SET expires_at = expires_at - interval '60 seconds'");

function failure(messageId: string | undefined, text: string) {
  const error = {
    name: expect.any(String),
    message: expect.stringContaining(text),
    stack: expect.stringContaining(text),
  };
  return { level: "ERROR", message: "orders.message.failed", messageId, error };
}

/** Starts a delivery that holds its lease, and waits for the tax until `finish` gives it. */
async function stalledDelivery(shop: Shop) {
  const asked = new Promise<(cents?: number) => void>((resolve) => {
    shop.tax = () => new Promise(resolve);
  });
  const delivery = shop.deliver();
  const answer = await asked;
  shop.tax = () => 100;
  return {
    finish(cents?: number) {
      answer(cents);
      return delivery;
    },
  };
}

for (const language of ["TypeScript", "Python"] as const) {
  test.describe(`the ${language} consumer`, () => {
    test.use({ language });
    // One worker for each language, since starting its services takes longer than most of these tests.
    test.describe.configure({ mode: "default" });

    test("reports and logs only the message that failed, and a retry completes it", async ({ shop }) => {
      shop.tax = (orderId) => (orderId === "b" ? undefined : 100);
      await shop.queue.send(order("a"));
      const b = await shop.queue.send(order("b"));
      await shop.queue.send(order("c"));
      expect(await shop.deliver()).toEqual({ failed: [b], log: [failure(b, "503")] });
      expect(await shop.invoices()).toEqual(["a:100", "c:100"]);
      expect(await shop.dlq.receive()).toEqual([]);

      shop.tax = () => 200;
      expect(await shop.deliver()).toEqual({ failed: [], log: [] });
      expect(await shop.invoices()).toEqual(["a:100", "c:100", "b:200"]);
    });

    test("writes an order once, whatever its message id and however much later", async ({ shop }) => {
      await shop.queue.send(order("a"));
      await shop.deliver();
      await expireLeases(shop);
      await shop.queue.send(order("a"));
      expect(await shop.deliver()).toEqual({ failed: [], log: [] });
      expect(await shop.invoices()).toEqual(["a:100"]);
    });

    test("waits for a live lease, takes an expired one and fences its old holder out", async ({ shop }) => {
      const first = await shop.queue.send(order("a"));
      const stale = await stalledDelivery(shop);
      const second = await shop.queue.send(order("a"));
      expect(await shop.deliver()).toEqual({ failed: [second], log: [failure(second, "holds the lease")] });

      await expireLeases(shop);
      const current = await stalledDelivery(shop);
      expect(await stale.finish(1)).toEqual({ failed: [first], log: [failure(first, "took over the lease")] });
      // Nor did it release the new holder's lease.
      expect(await shop.deliver()).toEqual({ failed: [first], log: [failure(first, "holds the lease")] });
      expect(await current.finish(2)).toEqual({ failed: [], log: [] });
      expect(await shop.invoices()).toEqual(["a:2"]);
    });

    test("logs the true cause when it cannot release its lease, and retries once that expires", async ({ shop }) => {
      const messageId = await shop.queue.send(order("a"));
      const delivery = await stalledDelivery(shop);
      await shop.dropConnections();
      expect(await delivery.finish()).toEqual({ failed: [messageId], log: [failure(messageId, "503")] });

      await expireLeases(shop);
      expect(await shop.deliver()).toEqual({ failed: [], log: [] });
      expect(await shop.invoices()).toEqual(["a:100"]);
    });

    for (const [attempt, least, most] of [
      [1, 15, 30],
      [3, 60, 120],
      [8, 450, 900],
    ] as const) {
      test(`backs off by ${least} to ${most} seconds after attempt ${attempt}`, async ({ shop }) => {
        shop.tax = () => undefined;
        for (const orderId of "abcdefghij") await shop.queue.send(order(orderId));
        for (let earlier = 1; earlier < attempt; earlier++) {
          for (const message of await shop.queue.receive()) await shop.queue.release(message);
        }
        await shop.deliver();
        expect(shop.delays.filter((delay) => delay >= least && delay <= most)).toHaveLength(10);
        expect(new Set(shop.delays).size, "different delays").toBeGreaterThan(1);
      });
    }

    test("parks an invalid message at once, with its exact body and attributes", async ({ shop }) => {
      const payload = '{ "total": 12345678901234567890.10,\n"note": "caf\\u00e9 ☕" }';
      const MessageAttributes = {
        tenant: { DataType: "String", StringValue: "eu" },
        schema: { DataType: "Number.version", StringValue: "3" },
        signature: { DataType: "Binary", BinaryValue: new Uint8Array([0, 255, 128]) },
      };
      const messageId = await shop.queue.send(payload, { MessageAttributes });
      const line = failure(messageId, "missing orderId");
      expect(await shop.deliver()).toEqual({ failed: [], log: [line] });

      const parked = await shop.dlq.receive();
      expect(parked.map((letter) => JSON.parse(letter.Body ?? ""))).toEqual([
        { original: { messageId }, error: line.error, consumerVersion: "7", attempts: 1, payload },
      ]);
      expect(parked[0]?.MessageAttributes).toEqual(MessageAttributes);
    });

    for (const [denied, body, cause] of [
      ["SendMessage", "{}", "missing orderId"],
      ["ChangeMessageVisibility", order("a"), "503"],
    ] as const) {
      test(`keeps the message, and finishes the batch, when ${denied} is denied`, async ({ shop }) => {
        shop.denied = denied;
        shop.tax = (orderId) => (orderId === "a" ? undefined : 100);
        const messageId = await shop.queue.send(body);
        await shop.queue.send(order("b"));
        const warning = { messageId, reason: expect.stringContaining("Access is denied") };
        expect(await shop.deliver()).toMatchObject({ failed: [messageId], log: [failure(messageId, cause), warning] });
        expect(await shop.invoices()).toEqual(["b:100"]);
      });
    }

    test("parks what Nixie reads as one class for each cause", async ({ shop, api }) => {
      const bodies = ["{}", "null", '{"orderId": 7}', "<order/>"];
      for (const body of bodies) await shop.queue.send(body);
      await shop.deliver();

      await expect.poll(async () => (await api.get("/messages")).items).toHaveLength(bodies.length);
      const titles: Record<string, string> = {};
      for (const { id } of (await api.get("/messages")).items) {
        const message = await api.get(`/messages/${id}`);
        expect(message.failure).toMatchObject({ format: "context-envelope", error_type: "ValidationError" });
        titles[message.payload] = message.class_title;
      }
      const causes = ["missing orderId", "missing orderId", "missing orderId", "the body is not JSON"];
      expect(bodies.map((body) => titles[body])).toEqual(causes.map((cause) => expect.stringContaining(cause)));
      expect((await api.get("/classes")).items).toHaveLength(2);
    });

    test("logs what gives Nixie the cause of a message that SQS moved", async ({ shop, api }) => {
      await shop.queue.redriveTo(shop.dlq);
      shop.tax = () => undefined;
      await shop.queue.send(order("a"));
      const { log } = await shop.deliver();
      expect(await shop.queue.receive()).toEqual([]);
      await expect.poll(async () => (await api.get("/messages")).items).toHaveLength(1);

      expect(await api.upload(log)).toMatchObject({ failures: 1, moved: 1 });
      expect((await api.get("/messages")).items).toMatchObject([{ class_title: expect.stringContaining("503") }]);
    });

    test.describe("on a FIFO queue", () => {
      test.use({ fifo: true });

      test("stops at the first failure, and keeps the order", async ({ shop }) => {
        shop.tax = (orderId) => (orderId === "b" ? undefined : 100);
        await shop.queue.send(order("a"));
        const b = await shop.queue.send(order("b"));
        const c = await shop.queue.send(order("c"));
        expect(await shop.deliver()).toEqual({ failed: [b, c], log: [failure(b, "503")] });
        expect(await shop.invoices()).toEqual(["a:100"]);

        shop.tax = () => 200;
        await shop.deliver();
        expect(await shop.invoices()).toEqual(["a:100", "b:200", "c:200"]);
      });

      test("parks a message under its group, and goes on", async ({ shop }) => {
        const messageId = await shop.queue.send("{}");
        await shop.queue.send(order("a"));
        expect((await shop.deliver()).failed).toEqual([]);
        expect(await shop.invoices()).toEqual(["a:100"]);
        expect(await shop.dlq.receive()).toMatchObject([
          { Attributes: { MessageGroupId: "customer-1", MessageDeduplicationId: messageId } },
        ]);
      });
    });
  });
}
