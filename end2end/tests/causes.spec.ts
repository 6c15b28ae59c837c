import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  addNote,
  button,
  classes,
  download,
  follow,
  link,
  mergeInto,
  openClass,
  region,
  rows,
  subjects,
  textbox,
  visit,
} from "../support/steps";

test("a consumer's log gives a message its cause, and shows what was never parked", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.refunds);
  await addNote(page, "Refunds are stuck");
  await expect(region(page, "Notes and replays")).toContainText("Refunds are stuck");
  await follow(subjects(page).first());
  await expect(region(page, "Why it failed")).toContainText("does not say why it failed");
  const message = page.url();
  const id = (await page.getByRole("main").innerText()).match(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/)?.[0];

  const line = (messageId?: string) =>
    JSON.stringify({
      level: "ERROR",
      message: "refunds.message.failed",
      messageId,
      error: { name: "LedgerError", message: "the period is closed" },
    });
  await follow(link(page, "Its consumer's log"));
  await page.getByLabel("A log file").setInputFiles({
    name: "refunds.log",
    mimeType: "text/plain",
    buffer: Buffer.from(`${line(id)}\r\n${line("never-parked")}\r\n`),
  });
  await follow(button(page, "Read the log"));
  await expect(page.getByText("Read 2 failures, and moved 1 message")).toBeVisible();
  await expect(rows(page)).toHaveText([/LedgerError.+never-parked/]);
  expect(JSON.parse(await download(link(page, "Export as JSON Lines"))).message_id).toBe("never-parked");

  await visit(page, message);
  await expect(region(page, "Why it failed")).toContainText("the period is closed");
  await follow(link(page, /LedgerError/).first());
  await expect(region(page, "Notes and replays")).toContainText("Refunds are stuck");
});

test("a triager overrules a guess, merges two classes and undoes it", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.tax);
  const nature = region(page, "Transient or permanent");
  await expect(nature).toContainText("retries may be too few");
  await page.getByText("Overrule…").click();
  await textbox(page, "How you know").fill("That endpoint is retired");
  await button(page, "Overrule").click();
  await expect(nature).toContainText("Permanent, says triager: That endpoint is retired");

  await openClass(page, classes.truncated);
  await mergeInto(page, classes.guests);
  await expect(region(page, "Grouping")).toContainText(`Includes ${classes.truncated.title}`);
  await button(page, "Undo merge").click();
  await expect(button(page, "Undo merge")).toBeHidden();
  await openClass(page, classes.truncated);
});

test("an admin previews a rule, adds it and sees the regrouping finish", async ({ page }) => {
  await actAs(page, "admin");
  await openClass(page, classes.tax);
  await follow(link(page, "Split or gather by a rule"));
  await follow(link(page, "Write a rule…"));
  const condition = page.getByRole("group", { name: "Condition 1" });
  await condition.getByRole("combobox").selectOption("A payload field");
  await condition.getByLabel("Named").fill("/orderId");
  await condition.getByLabel("Matches").fill("48113");
  await follow(button(page, "Preview"));
  await expect(region(page, "Preview")).toContainText("It would move 1 of");
  await expect(region(page, "Preview")).toContainText(classes.tax.title);

  await textbox(page, "Title of its class").fill("The disputed order");
  await follow(button(page, "Add this rule"));
  await expect(region(page, "Regrouping")).toContainText("and moved 1. Finished");
  await visit(page, "/");
  await openClass(page, { title: "The disputed order", backlog: 1 });
  await expect(rows(page)).toContainText(["48113"]);
});

test("an approver reveals a message's secrets until the page is left", async ({ page }) => {
  await actAs(page, "approver");
  await openClass(page, classes.refunds);
  await follow(subjects(page).first());
  const payload = region(page, "Payload");
  await expect(payload).toContainText("[masked]");
  await page.getByText("Reveal its secrets…").click();
  await textbox(page, "Reason for revealing").fill("Checking the token's format");
  await button(page, "Reveal").click();
  await expect(payload).toContainText("Its secrets are showing");
  await expect(payload).not.toContainText("[masked]");
  await expect(page.getByRole("main")).toContainText("approver revealed the secrets of this message");

  await visit(page, page.url());
  await expect(payload).toContainText("[masked]");
});
