import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  approve,
  button,
  classes,
  follow,
  heading,
  link,
  openClass,
  requestReplay,
  rows,
  visit,
} from "../support/steps";

test("an auditor reads who requested and who approved, and verifies the chain", async ({ page }) => {
  const event = (action: string) => rows(page).filter({ has: link(page, action) });
  await actAs(page, "triager");
  await openClass(page, classes.guests);
  await requestReplay(page, "Guest orders should pass now");
  await approve(page);

  await actAs(page, "auditor");
  await follow(link(page, "Audit trail"));
  await expect(event("replay.request")).toContainText(/triager requested.*Guest orders should pass now/);
  await expect(event("replay.approve")).toContainText("approver approved");

  await page.getByRole("textbox", { name: "Person" }).fill("approver");
  await page.getByRole("textbox", { name: "Subject" }).fill("replay/1");
  await follow(button(page, "Filter"));
  await expect(rows(page)).toHaveText([/approver approved/]);
  await expect(page).toHaveURL(/actor=approver/);

  await follow(link(page, "Verify it now"));
  await expect(page.getByRole("status")).toHaveText(/^The chain is whole: \d+ events, ending in [0-9a-f]{64}$/);
  await follow(link(page, "Open the replay"));
  await expect(heading(page)).toContainText("Replay 1:");
});

test("a triager is refused the audit trail", async ({ page, expectFailedRequest }) => {
  await actAs(page, "triager");
  await expect(link(page, "Audit trail")).toBeDisabled();

  expectFailedRequest(403);
  await visit(page, "/audit");
  await expect(page.getByRole("alert")).toContainText("It takes the auditor role to read the audit trail.");
  await expect(page.getByRole("table")).toBeHidden();
});
