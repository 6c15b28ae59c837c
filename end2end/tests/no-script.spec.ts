import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  addNote,
  button,
  classes,
  heading,
  openClass,
  region,
  setPace,
  startRequest,
  submitRequest,
  switchShop,
} from "../support/steps";

test.use({ javaScriptEnabled: false });

test("the main job works without JavaScript", { tag: "@no-script" }, async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.guests);
  await addNote(page, "1.8.2 rejects guest orders");
  await expect(region(page, "Notes and replays").getByRole("listitem")).toContainText("1.8.2 rejects guest orders");

  await switchShop(page, "Deploy consumer 1.8.3");
  await startRequest(page);
  await setPace(page, { stages: "1" });
  await submitRequest(page, "1.8.3 accepts them");
  await region(page, "Demo controls").getByRole("button", { name: "approver" }).click();
  await button(page, "Approve and send").click();
  // A reload fails while the form's answer is still loading.
  await expect(region(page, "Progress")).toBeVisible();
  await page.waitForLoadState();
  await expect
    .poll(async () => {
      await page.reload();
      return heading(page).textContent();
    })
    .toContain("Completed");
  await expect(page.locator("body")).not.toHaveAttribute("data-live");
});
