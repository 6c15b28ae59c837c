// Every page, in both themes and at a phone's width.

import { expect, type Page } from "@playwright/test";
import { inspect } from "../support/accessibility";
import { test } from "../support/fixtures";
import {
  actAs,
  addNote,
  awaitBacklog,
  button,
  cancelReplay,
  classes,
  follow,
  link,
  openClass,
  openKeyForm,
  region,
  rows,
  search,
  searchBox,
  setPace,
  stages,
  startRequest,
  subjects,
  submitRequest,
  textbox,
  tick,
  unfold,
  visit,
} from "../support/steps";

async function inspectPaths(page: Page, ...paths: string[]) {
  for (const path of paths) {
    await visit(page, path);
    await inspect(page, path);
  }
}

async function inspectMenu(page: Page, label: string) {
  await unfold(page, label);
  await expect(page.locator("details.menu[open]")).toHaveCount(1);
  await inspect(page, `the menu ${label}`);
  await page.keyboard.press("Escape");
}

test("the pages for triage are accessible", async ({ page }) => {
  await visit(page, "/");
  await inspect(page, "signing in");
  await follow(button(page, "triager"));
  await awaitBacklog(page, classes.tax);
  await inspect(page, "the inbox");
  await inspectPaths(page, "/?queue=orders&tab=mine");
  await inspectMenu(page, "triager");

  await button(page, "Help").click();
  await expect(page.getByRole("dialog", { name: "Help" })).toBeVisible();
  await inspect(page, "the help");
  await page.keyboard.press("Escape");

  await searchBox(page).press("s");
  await expect(page.getByRole("listbox").getByRole("option")).toHaveCount(2);
  await searchBox(page).press("ArrowDown");
  await inspect(page, "the completions");

  await openClass(page, classes.shipping);
  await addNote(page, "The **template** needs `trackingUrl`. See [the queues](/queues).");
  await expect(link(page, "the queues")).toBeVisible();
  await inspect(page, "a class");
  for (const label of ["Resolve…", "Snooze…", "Assign…", "Hold…"]) await inspectMenu(page, label);

  await tick(page, 0, 1);
  await inspect(page, "ticked rows");
  await link(page, "Preview").first().click();
  await expect(region(page, "Preview")).toBeVisible();
  await inspect(page, "the preview");
  await link(page, "Close").click();
  await follow(button(page, "Compare"));
  await inspect(page, "a comparison");

  await search(page, "48113");
  await unfold(page, "The body as it arrived", "SQS attributes", "Reveal its secrets…");
  await inspect(page, "a message");
  await inspectMenu(page, "Discard…");

  await inspectPaths(page, "/search?q=48113+48114+99999", "/search?q=unheard", "/affected?q=48113");
  await inspectPaths(page, "/bulk/export?q=48113", "/bulk/replay", "/bulk/discard?q=48113");
  await textbox(page, "Reason").fill("Ordered again");
  await follow(button(page, "Discard 1 message"));
  await inspect(page, "a task");
});

test("the pages of a replay are accessible", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.guests);
  const key = await subjects(page).first().innerText();
  await startRequest(page);
  await openKeyForm(page);
  await inspect(page, "the form for keys");
  await textbox(page, "Or paste the keys").fill(`${key}\n99999`);
  await follow(button(page, "Match the keys"));
  await inspect(page, "the report on keys");

  await startRequest(page);
  await unfold(page, "What is sent, and where");
  await textbox(page, "JSON Patch for every message").fill('[{"op":"move","from":"/email","path":"/customerId"}]');
  // A long watch keeps the replay running however slow the machine is.
  await setPace(page, { stages: "1", watchSeconds: 600 });
  await expect(region(page, "What will happen")).toContainText("The edit changes");
  await inspect(page, "a new replay");
  await submitRequest(page, "Guests are known by their address");
  await inspect(page, "a pending replay, to its requester");

  const replay = page.url();
  await actAs(page, "approver");
  await inspectPaths(page, "/approvals", replay);
  await button(page, "Approve and send").click();
  await expect(stages(page).first()).toContainText("Watching");
  await inspect(page, "a running replay");
  await cancelReplay(page);
  await inspect(page, "a finished replay");

  await actAs(page, "triager");
  await inspectPaths(page, "/requests", "/in-doubt", "/replays");
  await inspectMenu(page, "Pause every replay…");

  await actAs(page, "auditor");
  await inspectPaths(page, `/audit?key=${key}`);
});

test("the pages for administration, and those for errors, are accessible", async ({ page, expectFailedRequest }) => {
  await actAs(page, "admin");
  await awaitBacklog(page, classes.tax);
  await inspectPaths(page, "/settings?tab=people", "/settings?tab=rules", "/settings?tab=configuration");
  await visit(page, "/settings?tab=tokens");
  await button(page, "Create a token").click();
  await expect(button(page, "Revoke")).toBeVisible();
  await inspect(page, "a new token");

  await inspectPaths(page, "/queues", "/rules/new?queue=orders&on1=pointer&name1=/orderId&matches1=48113");
  await textbox(page, "Title of its class").fill("The disputed order");
  await follow(button(page, "Add this rule"));
  await inspect(page, "the rules");

  await actAs(page, "triager");
  await visit(page, "/failures");
  const error = { name: "LedgerError", message: "the period is closed" };
  await textbox(page, "Or paste its lines").fill(JSON.stringify({ level: "ERROR", messageId: "never-parked", error }));
  await follow(button(page, "Read the log"));
  await expect(rows(page)).toHaveText([/LedgerError/]);
  await inspect(page, "the failure logs");

  expectFailedRequest(404);
  await inspectPaths(page, "/messages/999999");
  expectFailedRequest(404);
  await page.goto("/nowhere");
  await inspect(page, "an address with no page");
});

test("the pages for accounts, erasure and audit are accessible", async ({ page }) => {
  await actAs(page, "admin");
  await awaitBacklog(page, classes.tax);
  await inspectPaths(page, "/settings?tab=account", "/settings?tab=keys");
  await visit(page, "/settings?tab=people&person=triager");
  await unfold(page, "Roles for single queues");
  await inspect(page, "a person");

  await visit(page, "/settings?tab=erasure");
  await textbox(page, "Business key").fill("48113");
  await button(page, "Preview").click();
  await expect(region(page, "Preview")).toBeVisible();
  await inspect(page, "the preview of an erasure");

  await actAs(page, "auditor");
  await inspectPaths(page, "/audit?verify=1", "/audit?tab=proof", "/settings?tab=people");
  await inspectPaths(page, "/audit?tab=approvers&queue=orders", "/audit?tab=reconciliation&queue=orders");
});
