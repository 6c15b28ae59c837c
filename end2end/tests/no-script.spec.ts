import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  addNote,
  button,
  classes,
  follow,
  heading,
  link,
  openClass,
  region,
  setPace,
  startRequest,
  subjects,
  submitRequest,
  switchShop,
  textbox,
  unfold,
  visit,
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

test("a replay is previewed and secrets are revealed without JavaScript", { tag: "@no-script" }, async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.refunds);
  await follow(subjects(page).first());
  const message = page.url();
  await startRequest(page);
  await textbox(page, "Reason").fill("Half a thought");
  await setPace(page, { watchSeconds: 600 });
  await follow(button(page, "Preview"));
  await expect(region(page, "What will happen")).toContainText("10 minutes");
  await page.goBack();
  await expect(textbox(page, "Reason")).toHaveValue("Half a thought");

  await visit(page, message);
  await actAs(page, "approver");
  await unfold(page, "Reveal its secrets…");
  await textbox(page, "Reason for revealing").fill("Checking the key's format");
  await follow(button(page, "Reveal"));
  await expect(page.getByRole("main")).toContainText("demo-key-not-a-real-secret");
  await follow(link(page, "Hide them"));
  await expect(region(page, "Payload")).toContainText('"apiKey": "[masked]"');
});
