// One draft holds a whole request, whichever steps it goes through.

import { expect, type Page } from "@playwright/test";
import {
  button,
  cancelReplay,
  follow,
  heading,
  link,
  openKeyForm,
  region,
  setPace,
  subjects,
  submitRequest,
  textbox,
  tick,
  unfold,
  visit,
} from "../support/steps";
import { order, range, startFor, test } from "../support/team";

const PATCH = '[{"op": "add", "path": "/customerId", "value": "guest"}]';
const patchBox = (page: Page) => textbox(page, "JSON Patch for every message");

async function pasteKeys(page: Page, ...keys: (number | string)[]) {
  await openKeyForm(page);
  await textbox(page, "Or paste the keys").fill(keys.join("\n"));
  await follow(button(page, "Match the keys"));
  await follow(link(page, "Replay the rest…"));
}

test("the selection, reason, patch, rate and key lists survive every step", async ({ page, team }) => {
  const [preview, plan] = [region(page, "What will happen"), region(page, "The plan")];
  const expectKept = async (messages: number, reason: string) => {
    await expect(heading(page)).toHaveText(`Replay ${messages} messages from orders`);
    await expect(textbox(page, "Reason")).toHaveValue(reason);
    await expect(preview).toContainText("At most 3 a second");
  };
  const fillIn = async (reason: string) => {
    await textbox(page, "Reason").fill(reason);
    await page.getByRole("checkbox", { name: "The cause is fixed" }).check();
    await unfold(page, "Stages and pace");
    await textbox(page, "Messages a second").fill("3");
  };
  await team.signIn(page, "lead");
  await team.park(page, range(7001, 7020).map(order));

  await test.step("ticked messages", async () => {
    await visit(page, `/search?q=${range(7011, 7020).join("+")}`);
    const [first] = await subjects(page).allTextContents();
    await tick(page, 0, 1, 2);
    await follow(button(page, "Replay…"));
    await fillIn("Three customers called");
    await pasteKeys(page, String(first));
    await expectKept(2, "Three customers called");
  });

  await test.step("a key file and pasted keys together", async () => {
    await startFor(page, range(7011, 7020));
    await fillIn("Finance sent two lists");
    await openKeyForm(page);
    const file = { name: "paid.csv", mimeType: "text/csv", buffer: Buffer.from("orderId\n7011\n7012\n") };
    await page.getByLabel("A CSV file or a plain list").setInputFiles(file);
    await textbox(page, "Or paste the keys").fill("7013");
    await follow(button(page, "Match the keys"));
    await expect(page.getByRole("main")).toContainText("From the file: 2 of 2 keys matched 2 parked messages");
    await expect(page.getByRole("main")).toContainText("Pasted: 1 of 1 key matched 1 parked message");
    await follow(link(page, "Replay the rest…"));
    await expectKept(7, "Finance sent two lists");
  });

  await test.step("a search for 10, less 3 applied keys, is a plan of 7", async () => {
    await startFor(page, range(7001, 7010));
    await fillIn("Guests share one customer");
    await unfold(page, "What is sent, and where");
    await patchBox(page).fill(PATCH);
    await pasteKeys(page, 7001, 7002, 7003);
    await expectKept(7, "Guests share one customer");
    await expect(page.getByRole("checkbox", { name: "The cause is fixed" })).toBeChecked();
    await expect(patchBox(page)).toHaveValue(PATCH);
    await submitRequest(page, "Guests share one customer");
    await expect(heading(page)).toContainText("Replay 1: 7 messages");
    await expect(plan).toContainText("3 messages left out: already applied");
    await cancelReplay(page);
  });

  await test.step("replaying it again with one more key", async () => {
    await follow(link(page, "Replay what is parked again…"));
    await pasteKeys(page, 7004);
    await expectKept(6, "Guests share one customer");
    await expect(link(page, /^key list \d+$/)).toHaveCount(2);
    expect(JSON.parse(await patchBox(page).inputValue())).toEqual(JSON.parse(PATCH));
    await expect(preview).toContainText("The edit changes 6 messages");
  });

  await test.step("another triager keeps the patch without seeing its text", async () => {
    await visit(page, "/replays/1");
    await team.signIn(page, "triager");
    await follow(link(page, "Replay what is parked again…"));
    await pasteKeys(page, 7004);
    await expectKept(6, "Guests share one customer");
    await expect(link(page, /^key list \d+$/)).toHaveCount(2);
    await expect(page.getByLabel("JSON Patch for every message")).toHaveValue("");
    await setPace(page);
    await submitRequest(page, "Order 7004 was charged too");
    await expect(plan).toContainText("At most 3 a second");
    await expect(region(page, "The request")).toContainText(/Edit by\s*lead/);
  });

  await test.step("the patch's author cannot approve, and exactly those six are sent with it", async () => {
    await team.signIn(page, "lead");
    await expect(button(page, "Approve and send")).toBeDisabled();
    await team.signIn(page, "deputy");
    await button(page, "Approve and send 6 messages").click();
    const sent: string[] = [];
    await expect.poll(async () => sent.push(...(await team.consume()))).toBe(6);
    expect(sent.sort().map((body) => JSON.parse(body))).toEqual(
      range(7005, 7010).map((id) => ({ orderId: String(id), customerId: "guest" })),
    );
  });
});

test("an edit that changes nothing is no edit, and sends the same bytes", async ({ page, colleague, team }) => {
  const bodies = ['{"a": 1, "b": 2}', "first line\r\nsecond line\r\n"];
  await team.signIn(page, "triager");
  await team.signIn(colleague, "lead");
  await team.park(page, bodies);

  const sent: string[] = [];
  for (const id of [1, 2]) {
    await visit(page, `/messages/${id}`);
    await follow(link(page, "Edit and replay…"));
    await expect(textbox(page, "Payload")).not.toBeEmpty();
    await submitRequest(page, "It looks right as it is");
    await expect(region(page, "The plan")).toContainText("What the consumer first received");
    await expect(region(page, "The edit")).toBeHidden();

    await visit(colleague, page.url());
    await button(colleague, "Approve and send").click();
    await expect.poll(async () => sent.push(...(await team.consume()))).toBe(id);
  }
  expect(sent.sort()).toEqual(bodies.sort());
});

test("a message that the key list cannot check is left out, unless it is sent anyway", async ({ page, team }) => {
  const notice = (name: string) => region(page, name).locator(".notice", { hasText: "not checked against the list" });
  await team.signIn(page, "triager");
  await team.park(page, [...range(7001, 7003).map(order), '{"total": 12}']);
  await visit(page, "/replays/new?queue=orders");
  await pasteKeys(page, 7001);
  await expect(heading(page)).toHaveText("Replay 2 messages from orders");
  await expect(notice("What will happen")).toContainText("1 message left out:");

  await page.getByRole("checkbox", { name: "Send anyway" }).check();
  await expect(heading(page)).toHaveText("Replay 3 messages from orders");
  await pasteKeys(page, 7002);
  await expect(page.getByRole("checkbox", { name: "Send anyway" })).toBeChecked();

  // The button for keys comes first in the form, and Enter must not press it.
  await textbox(page, "Reason").fill("The one with no key was never charged");
  await page.getByRole("checkbox", { name: "The cause is fixed" }).check();
  await page.getByRole("checkbox", { name: "The consumer is idempotent" }).check();
  await unfold(page, "Stages and pace");
  await textbox(page, "Messages a second").press("Enter");
  await expect(heading(page)).toHaveText("Replay 1: 2 messages from orders Awaiting approval");
  await expect(notice("The plan")).toContainText("1 message: not checked");
});
