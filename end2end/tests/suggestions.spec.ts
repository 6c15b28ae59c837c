import { expect } from "@playwright/test";
import { button, follow, link, region, row, rows, visit } from "../support/steps";
import { test } from "../support/team";

const failed = (city: string, offset: number) =>
  JSON.stringify({
    original: { topic: "orders", partition: 1, offset },
    error: `no tax rate for ${city}`,
    payload: { orderId: String(offset) },
  });

test("an admin accepts a suggested merge, undoes it and dismisses it", async ({ page, team }) => {
  const suggestion = region(page, "no tax rate for <varies>");
  await team.signIn(page, "admin");
  await team.park(page, ["Oslo", "Lyon", "San Jose", "Porto", "Ghent"].map(failed));
  await visit(page, "/");
  await expect(page.getByRole("main")).toContainText("1 suggested merge would make 5 classes into 1.");
  await follow(link(page, "1 suggested merge"));
  await expect(suggestion).toContainText("San Jose × 1");

  await button(page, "Merge these classes").click();
  await expect(suggestion).toBeHidden();
  await visit(page, "/");
  await page.mouse.move(0, 0);
  await expect(rows(page).filter({ hasText: "no tax rate" })).toHaveText([/no tax rate for <varies>/]);

  await visit(page, "/suggestions");
  await row(page, "no tax rate for <varies>").getByRole("button", { name: "Undo" }).click();
  await page.mouse.move(0, 0);
  await expect(suggestion).toContainText("5 messages in 5 classes");

  await button(page, "Dismiss for good").click();
  await expect(page.getByText("Nothing to merge")).toBeVisible();
});
