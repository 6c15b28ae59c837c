import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import { actAs, addNote, approve, classes, fixShop, heading, openClass, region, requestReplay } from "../support/steps";

test.use({ javaScriptEnabled: false });

test("the main job works without JavaScript", { tag: "@no-script" }, async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.guests);
  await addNote(page, "1.8.2 rejects guest orders");
  await expect(region(page, "Notes and replays").getByRole("listitem")).toContainText("1.8.2 rejects guest orders");

  await fixShop(page, "Deploy consumer 1.8.3");
  await requestReplay(page, "1.8.3 accepts them");
  await approve(page);
  await expect
    .poll(async () => {
      await page.reload();
      return heading(page).textContent();
    })
    .toContain("Completed");
  await expect(page.locator("body")).not.toHaveAttribute("data-live");
});
