// After its first visit, the page under test is never reloaded: what changes comes by server-sent events.

import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  anotherTab,
  awaitBacklog,
  button,
  classes,
  follow,
  heading,
  link,
  openClass,
  parked,
  requestReplay,
  rows,
  subjects,
  switchShop,
  textbox,
  tick,
  unfold,
} from "../support/steps";

test("an approver sees a request arrive, and its requester sees the outcome", async ({ page, colleague }) => {
  await actAs(colleague, "approver");
  await follow(link(colleague, /^Approvals$/));
  await expect(colleague.getByText("Nothing waits for approval")).toBeVisible();

  await actAs(page, "triager");
  await openClass(page, classes.guests);
  await requestReplay(page, "Guest orders should pass now");
  await follow(link(page, /^My requests$/));
  await expect(rows(page)).toHaveText([/Awaiting approval/]);
  await expect(page.getByText("New outcome", { exact: true })).toBeHidden();

  await expect(link(colleague, "Approvals 1")).toBeVisible();
  await follow(link(colleague, "Replay 1:"));
  await textbox(colleague, "Reason").fill("1.8.3 is not deployed yet");
  await button(colleague, "Reject").click();
  await expect(link(colleague, /^Approvals$/)).toBeVisible();

  await expect(rows(page)).toHaveText([/New outcome.+Rejected/]);
  await expect(link(page, "My requests 1")).toBeVisible();
  await follow(link(page, "Replay 1:"));
  await follow(link(page, /^My requests$/));
  await expect(rows(page)).toHaveText([/Rejected/]);
  await expect(page.getByText("New outcome", { exact: true })).toBeHidden();
});

test("counts follow changes, rows stay put while in use, and a page says when it is out of date", async ({ page }) => {
  await actAs(page, "triager");
  await switchShop(page, "Deploy consumer 1.8.3");
  await openClass(page, classes.guests);
  const other = await anotherTab(page);

  await test.step("under a tick", async () => {
    const [all, before] = [await parked(page), await subjects(page).allTextContents()];
    await tick(page, 2);
    // Leaves the tick as the only thing that holds the list.
    await heading(page).click();
    await follow(subjects(other).first());
    await unfold(other, "Discard…");
    await textbox(other, "Reason for discarding").fill("Ordered again");
    await button(other, "Discard this message").click();

    await expect(link(page, `Parked ${all - 1}`)).toBeVisible();
    await expect(subjects(page)).toHaveText(before);
    await expect(subjects(page).first()).toHaveCSS("text-decoration-line", "line-through");
    await expect(rows(page).nth(2).getByRole("checkbox")).toBeChecked();
    await button(page, "Clear").click();
    await heading(page).click();
    await expect(subjects(page).first()).toHaveText(`${before[1]}`);
  });

  await test.step("under the pointer", async () => {
    await awaitBacklog(page, classes.tax);
    await openClass(other, classes.tax);
    await rows(page).nth(1).hover();
    await unfold(other, "Snooze…");
    await button(other, "Snooze this class").click();

    await expect(link(page, "Snoozed 1")).toBeVisible();
    await expect(rows(page).first()).toContainText(classes.tax.title);
    await heading(page).hover();
    await expect(link(page, classes.tax.title)).toBeHidden();
  });

  await test.step("after signing out elsewhere", async () => {
    await unfold(other, "triager");
    await follow(button(other, "Sign out"));
    await expect(page.getByRole("alert")).toContainText("This page is out of date. Your session has ended.");
    await expect(heading(page)).toHaveText("Inbox");
  });
});
