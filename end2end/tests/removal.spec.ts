import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  addNote,
  awaitBacklog,
  button,
  classes,
  follow,
  heading,
  link,
  openClass,
  region,
  row,
  rows,
  search,
  subjects,
  textbox,
  tick,
  unfold,
  visit,
} from "../support/steps";

test("an admin erases an order after a preview, and the chain stays whole", async ({ page, expectFailedRequest }) => {
  const preview = region(page, "Preview");
  const ask = async (key: string) => {
    await textbox(page, "Business key").fill(key);
    await button(page, "Preview").click();
  };
  await actAs(page, "triager");
  await awaitBacklog(page, classes.tax);
  await search(page, "48113");
  const message = page.url();
  await addNote(page, "The customer has moved house");
  await expect(region(page, "History")).toContainText("The customer has moved house");

  await actAs(page, "admin");
  await follow(link(page, "Settings"));
  await follow(link(page, "Erasure"));
  await ask("48113");
  await expect(preview).toBeVisible();
  expectFailedRequest(404);
  await ask("99999");
  await expect(page.getByRole("alert")).toContainText("No stored message has that business key.");
  await expect(preview).toBeHidden();

  await ask("48113");
  await expect(preview.getByRole("heading")).toHaveText("1 message with the key 48113");
  await expect(preview).toContainText(/Notes\s*1/);
  await expect(preview).toContainText("Still parked: 1 message.");
  expect(page.url()).not.toContain("48113");
  await textbox(page, "Reason for erasing").fill("The buyer of 48113 asked for it");
  await follow(button(page, "Erase 1 message for good"));
  await expect(page.getByRole("status")).toContainText("Erased 1 message.");

  await search(page, "48113");
  await expect(page).toHaveURL(/\/search\?/);
  await expect(rows(page)).toHaveCount(0);
  await visit(page, message);
  await expect(page.getByText("It has been erased.")).toBeVisible();
  await expect(button(page, "Restore this message")).toBeHidden();
  expect.soft(await link(page, "Compare with another").count(), "offers to compare what is erased").toBe(0);
  expect(await page.content()).not.toMatch(/\b48113\b|moved house/);

  await actAs(page, "auditor");
  await follow(region(page, "Actions").getByRole("link", { name: "Audit trail" }));
  await expect(row(page, "admin erased")).toContainText("asked for it");
  await follow(link(page, "Verify it now"));
  await expect(page.getByRole("status").first()).toContainText("The chain is whole");
  await expect(page.getByRole("main")).not.toContainText(/\b48113\b|moved house/);
});

test("a preview is withdrawn once the form that asked for it has changed", async ({ page }) => {
  const [preview, key] = [region(page, "Preview"), textbox(page, "Business key")];
  await actAs(page, "admin");
  await awaitBacklog(page, classes.tax);
  await visit(page, "/settings?tab=erasure");
  await key.fill("48113");
  await button(page, "Preview").click();
  await textbox(page, "Reason for erasing").fill("Its own form may change");
  await expect(preview).toBeVisible();
  await key.fill("48114");
  await expect(preview).toBeHidden();

  await test.step("also while the preview is on its way", async () => {
    await page.route("**/forms/preview-erasure", async (route) => {
      await key.fill("48115");
      await route.continue();
    });
    await key.fill("48113");
    await Promise.all([page.waitForResponse("**/forms/preview-erasure"), button(page, "Preview").click()]);
    await expect(button(page, "Preview")).not.toHaveAttribute("aria-busy");
    await expect(preview).toBeHidden();
  });

  await visit(page, "/rules/new?queue=orders&on1=pointer&name1=/orderId&matches1=48113");
  await expect(button(page, "Add this rule")).toBeVisible();
  await page.getByRole("group", { name: "Condition 1" }).getByLabel("Matches").fill("48114");
  await expect(button(page, "Add this rule")).toBeHidden();
});

test("an approver confirms discards, one or many", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.guests);
  const classPage = page.url();
  await tick(page, 0, 1, 2);
  await follow(button(page, "Discard…"));
  await textbox(page, "Reason").fill("Ordered again");
  await follow(button(page, "Discard 3 messages"));
  await expect(heading(page)).toHaveText("Discarded 3 messages");

  await visit(page, classPage);
  await follow(link(page, "Discarded 3"));
  const discarded = page.url();
  await expect(button(page, "Confirm discards…")).toBeDisabled();

  await actAs(page, "approver");
  await follow(subjects(page).first());
  await unfold(page, "Confirm the discard…");
  await page.getByRole("button", { name: "Confirm the discard", exact: true }).click();
  await expect(page.getByText("It has been discarded, and an approver has confirmed that.")).toBeVisible();
  await expect(page.getByText("Confirm the discard…")).toBeHidden();

  await visit(page, discarded);
  await tick(page, 1, 2);
  await follow(button(page, "Confirm discards…"));
  await follow(button(page, "Confirm the discard of 2 messages"));
  await expect(heading(page)).toHaveText("Confirmed 2 discards");

  await actAs(page, "auditor");
  await visit(page, "/audit?action=message.confirm_discard");
  await expect(rows(page)).toHaveText([
    /approver confirmed the discard of 2 messages/,
    /approver confirmed the discard/,
  ]);
});
