import { expect, type Page } from "@playwright/test";
import { inspect } from "../support/accessibility";
import { test } from "../support/fixtures";
import {
  actAs,
  button,
  classes,
  download,
  follow,
  heading,
  openClass,
  region,
  subjects,
  textbox,
  tick,
} from "../support/steps";

const column = (page: Page, name: string) => page.getByRole("checkbox", { name });

/** Goes from two ticked guest orders to their export, and gives their keys. */
async function exportTwo(page: Page) {
  await actAs(page, "viewer");
  await openClass(page, classes.guests);
  const keys = (await subjects(page).allTextContents()).slice(0, 2);
  await tick(page, 0, 1);
  await follow(button(page, "Export…"));
  await expect(heading(page)).toHaveText("Export 2 messages");
  return keys;
}

test("columns are picked, previewed, and kept in the URL", async ({ page }) => {
  await exportTwo(page);
  const rows = region(page, "First rows");
  await expect(region(page, "Fields of the payload")).toContainText(/\/currency\s*USD/);

  await column(page, "Error text").uncheck();
  await column(page, "/currency").check();
  await textbox(page, "Other fields").fill("shipTo.city");
  await follow(button(page, "Update the preview"));
  await expect(rows).toContainText("“shipTo.city” is not a column");

  await textbox(page, "Other fields").fill("/lines/0/sku");
  await follow(button(page, "Update the preview"));
  await page.reload();
  await expect(rows.getByRole("columnheader")).toContainText(["failed_at", "/currency", "/lines/0/sku", "problem"]);
  await expect(rows.getByRole("columnheader", { name: "error_text" })).toHaveCount(0);
  await expect(rows.getByRole("cell", { name: "USD", exact: true })).toHaveCount(2);
  await inspect(page, "chosen columns");
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("a download has what is ticked, previewed or not", { tag: "@no-script" }, async ({ page }) => {
    const keys = await exportTwo(page);
    for (const own of await region(page, "Nixie's columns").getByRole("checkbox").all()) await own.uncheck();
    await column(page, "/orderId").check();
    await textbox(page, "Other fields").fill("/currency");

    const csv = (await download(button(page, "Download CSV"))).trimEnd().split("\r\n");
    expect(csv).toEqual(['\uFEFF"/orderId","/currency","problem"', ...keys.map((key) => `${key},"USD",""`)]);
    const lines = (await download(button(page, "Download JSON Lines"))).trimEnd().split("\n");
    expect(lines.map((line) => JSON.parse(line))).toEqual(
      keys.map((key) => ({ "/orderId": key, "/currency": "USD", problem: null })),
    );
  });
});
