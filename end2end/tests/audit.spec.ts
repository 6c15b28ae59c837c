import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { test } from "../support/fixtures";
import { isolated, program } from "../support/servers";
import {
  actAs,
  approve,
  awaitBacklog,
  button,
  choose,
  classes,
  download,
  follow,
  heading,
  link,
  region,
  row,
  rows,
  save,
  search,
  setPace,
  startRequest,
  subjects,
  submitRequest,
  switchShop,
  textbox,
  visit,
} from "../support/steps";

const day = (fromToday: number) => new Date(Date.now() + fromToday * 86_400_000).toISOString().slice(0, 10);

async function setPeriod(page: Page, from: string, through: string) {
  await page.getByLabel("From (UTC)").fill(from);
  await page.getByLabel("Through").fill(through);
}

async function filter(page: Page, fields: Record<string, string>) {
  await visit(page, "/audit");
  for (const [name, value] of Object.entries(fields)) await textbox(page, name).fill(value);
  await follow(button(page, "Filter"));
}

/** With no database and no secret, as on an auditor's own machine. */
function verifyEvidence(path: string, publicKey: string, ...more: string[]) {
  const args = ["audit", "verify", "--evidence", path, "--public-key", publicKey, ...more];
  const { status, stdout, stderr } = spawnSync(program("NIXIE_BIN"), args, { env: isolated, encoding: "utf8" });
  return `${status}: ${stdout}${stderr}`;
}

test("an auditor finds who replayed an order, who agreed and what was sent, and takes proof away", async ({ page }) => {
  await actAs(page, "triager");
  await switchShop(page, "Restore the tax service");
  await awaitBacklog(page, classes.tax);
  await search(page, "48113");
  await startRequest(page);
  await setPace(page);
  await submitRequest(page, "The customer is waiting");
  await approve(page);
  await expect(heading(page)).toContainText("Completed");
  await actAs(page, "auditor");

  await test.step("one page answers for the order", async () => {
    await filter(page, { "Business key": "48113" });
    const trace = page.getByRole("region", { name: /^Replays of message/ });
    await expect(trace.getByRole("heading")).toHaveText("48113 Replayed");
    await expect(trace).toContainText(/Requested by\s*triager.*The customer is waiting/);
    await expect(trace).toContainText(/Approved by\s*approver/);
    await expect(trace).toContainText(/Sent to\s*\S*orders, .* as [0-9a-f-]{36}/);
    await expect(trace).toContainText(/What was sent.*"orderId": "?48113/);
    await expect(rows(page)).toContainText([/completed/, /approver approved/, /triager requested/]);

    await filter(page, { "Business key": "99999" });
    await expect(page.getByText("No message that you can audit has this key.")).toBeVisible();
  });

  await test.step("events are filtered, and exported as filtered", async () => {
    await filter(page, { Person: "approver", Replay: "1" });
    await expect(rows(page)).toHaveText([/approver approved/]);
    await expect(page).toHaveURL(/actor=approver/);
    const exported = async () => {
      const lines = (await download(button(page, "Export as JSON Lines"))).trimEnd().split("\n");
      return lines.map((line) => JSON.parse(line));
    };
    expect(await exported()).toMatchObject([{ actor: "approver", action: "replay.approve" }]);

    // The export takes the filters as they are typed, with no need to press Filter.
    await textbox(page, "Person").fill("triager");
    await textbox(page, "Replay").fill(" 1 ");
    expect(await exported()).toMatchObject([{ actor: "triager", action: "replay.request" }]);

    await filter(page, { Action: "queue.set_policy" });
    await choose(page, "Queue", "payments");
    await setPeriod(page, day(-1), day(0));
    await follow(button(page, "Filter"));
    await expect(rows(page)).toHaveText([/set the policy of .*payments/]);
    await setPeriod(page, day(-3), day(-2));
    await follow(button(page, "Filter"));
    await expect(page.getByText("No event matches")).toBeVisible();

    await filter(page, { Replay: "the last one" });
    await expect(page.getByRole("status").last()).toContainText("the last one");
    await expect(textbox(page, "Replay")).toHaveValue("the last one");
  });

  await test.step("every message of the queue is accounted for", async () => {
    await follow(link(page, "Reconciliation"));
    await choose(page, "Queue", "orders");
    await follow(button(page, "Reconcile"));
    await expect(page.getByText("Every message is accounted for.")).toBeVisible();
    await expect(region(page, "The sum")).toContainText(/Taken in\s*=.*\+\s*1 Replayed/);
    const [takenIn, ...parts] = (await region(page, "The sum").locator("strong").allTextContents()).map(Number);
    expect(takenIn).toBeGreaterThanOrEqual(classes.tax.backlog);
    expect(parts.reduce((sum, part) => sum + part)).toBe(takenIn);
  });

  await follow(link(page, "Proof"));
  const publicKey = await region(page, "Public key").locator("pre").innerText();

  const checkpoint = await test.step("the checkpoint signs the end of the chain", async () => {
    await follow(link(page, "Verify it now"));
    const chain = page.getByRole("status").first();
    await expect(chain).toHaveText(/^The chain is whole: \d+ events, ending in [0-9a-f]{64}$/);
    const hash = await chain.locator("code").innerText();
    await button(page, "Verify and sign now").click();
    await expect(region(page, "Checkpoint")).toContainText(hash);
    const path = await save(link(page, "Download the checkpoint"));
    expect(JSON.parse(readFileSync(path, "utf8"))).toMatchObject({ hash, public_key: publicKey });
    return path;
  });

  await test.step("evidence verifies offline, and only with the right key", async () => {
    await textbox(page, "Replay").fill("1");
    const ofReplay = await save(button(page, "Download for a replay"));
    expect(verifyEvidence(ofReplay, publicKey, "--checkpoint", checkpoint)).toMatch(
      /^0: The evidence of replay 1.* is whole: \d+ events and the outcomes of 1 stage, as auditor exported/,
    );
    expect(verifyEvidence(ofReplay, "ab".repeat(32))).toMatch(/^1: .*was not signed with this key/);

    await choose(page, "Queue", "orders");
    await setPeriod(page, day(-1), day(0));
    const ofPeriod = await save(button(page, "Download for a period"));
    expect(verifyEvidence(ofPeriod, publicKey)).toMatch(/^0: The evidence of .*orders.* is whole/);
  });
});

test("an auditor sees who could approve in a queue on a date", async ({ page }) => {
  const ask = async (queue: string, from: string, through: string) => {
    await choose(page, "Queue", queue);
    await setPeriod(page, from, through);
    await follow(button(page, "Show"));
  };
  await actAs(page, "admin");
  await visit(page, "/settings?tab=people&person=triager");
  await page.getByText("Roles for single queues").click();
  await page.getByRole("checkbox", { name: "approver for payments" }).check();
  await follow(button(page, "Save the roles"));
  await row(page, /^approver/)
    .getByRole("button", { name: "Disable" })
    .click();
  await expect(row(page, /^approver/)).toContainText("Disabled");

  await actAs(page, "auditor");
  await follow(link(page, "Audit trail"));
  await follow(link(page, "Who could approve"));
  await ask("payments", day(-1), day(0));
  await expect(rows(page)).toHaveText([
    /^approver\s*Granted by system:cli.*UTC.*UTC$/,
    /^triager\s*Granted by admin.*UTC\s*Still can$/,
    /set the policy of .*payments from the config: 1 approver/,
  ]);

  await ask("payments", day(1), day(1));
  await expect(subjects(page)).toHaveText(["triager"]);
  await ask("orders", day(-1), day(0));
  await expect(subjects(page)).toHaveText(["approver"]);
  await ask("orders", day(-3), day(-2));
  await expect(page.getByText("No active account had the approver role for this queue then.")).toBeVisible();
});

test("a triager is refused the audit trail", async ({ page, expectFailedRequest }) => {
  await actAs(page, "triager");
  await expect(link(page, "Audit trail")).toBeDisabled();

  expectFailedRequest(403);
  await visit(page, "/audit");
  await expect(page.getByRole("alert")).toContainText("It takes the auditor role to read the audit trail.");
  await expect(page.getByRole("table")).toBeHidden();
});
