import { expect } from "@playwright/test";
import { inspect } from "../support/accessibility";
import { test } from "../support/fixtures";
import { actAs, button, classes, follow, openClass, region, row, subjects, unfold, visit } from "../support/steps";

test("an admin picks a field by keyboard, and sees what it would do", async ({ page }) => {
  await actAs(page, "admin");
  await openClass(page, classes.refunds);
  await follow(subjects(page).first());
  await expect(button(page, "This is the kind")).toBeHidden();
  await page.getByRole("radio", { name: "/card", exact: true }).focus();
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("radio", { name: "/card/brand" })).toBeChecked();
  await inspect(page, "a picked field");

  await follow(button(page, "This is the kind"));
  await expect(region(page, "Preview")).toContainText("would move into");
  await expect(row(page, "No error known")).toContainText("visa");
  await inspect(page, "a field's preview");
});

test.describe(() => {
  test.use({ javaScriptEnabled: false });

  test("a mask is taught and removed without JavaScript", { tag: "@no-script" }, async ({ page }) => {
    await actAs(page, "admin");
    await openClass(page, classes.refunds);
    await follow(subjects(page).first());
    const message = page.url();
    await page.getByRole("radio", { name: "/card/expires" }).check();
    await follow(button(page, "Mask"));
    await expect(row(page, "12/34")).toBeVisible();
    await follow(button(page, "Mask"));
    await expect(row(page, "/card/expires")).toContainText("Taught by admin");
    await visit(page, message);
    await expect(region(page, "Payload")).toContainText('"expires": "[masked]"');

    await visit(page, "/settings?tab=fields");
    await unfold(page, "Remove…");
    await follow(button(page, "Show its values"));
    await expect(row(page, "/card/expires")).toBeHidden();
    await visit(page, message);
    await expect(region(page, "Payload")).toContainText('"expires": "12/34"');
  });
});
