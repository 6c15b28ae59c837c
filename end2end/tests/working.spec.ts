import { expect, type Page } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  addNote,
  approve,
  button,
  classes,
  follow,
  link,
  openClass,
  region,
  requestReplay,
  rows,
  search,
  subjects,
  switchShop,
  textbox,
  unfold,
  visit,
} from "../support/steps";

async function openTab(page: Page, name: string) {
  await visit(page, "/");
  await follow(page.getByRole("navigation", { name: "Classes to show" }).getByRole("link", { name }));
}

test("a class is assigned, noted and snoozed, and its timeline keeps all of it", async ({ page }) => {
  const timeline = region(page, "Notes and replays").getByRole("listitem");
  await actAs(page, "triager");
  await openClass(page, classes.guests);

  await test.step("assigning", async () => {
    await unfold(page, "Assign…");
    await button(page, "Assign this class").click();
    await expect(page.getByText("Assigned to triager", { exact: true })).toBeVisible();
    await expect(button(page, "Assign this class")).toBeHidden();
    await openTab(page, "Mine 1");
    await expect(rows(page)).toHaveText([/missing customerId.+triager$/]);
    await follow(subjects(page));
  });

  await test.step("a note in Markdown, and its correction", async () => {
    const note = timeline.first();
    await addNote(page, "Broken by **1.8.1**, see [the queues](/queues)");
    await expect(note.getByRole("strong").getByText("1.8.1")).toBeVisible();
    await expect(note.getByRole("link", { name: "the queues" })).toHaveAttribute("href", "/queues");

    await unfold(page, "Correct…");
    await expect(textbox(page, "Corrected text")).toHaveValue("Broken by **1.8.1**, see [the queues](/queues)");
    await textbox(page, "Corrected text").fill("Broken by `1.8.2`");
    await button(page, "Save the correction").click();
    await expect(note.getByRole("code")).toHaveText("1.8.2");
    await expect(note.getByText("1.8.1")).toBeHidden();
    await unfold(page, "Earlier versions");
    await expect(note.getByText("1.8.1")).toBeVisible();
  });

  await test.step("snoozing", async () => {
    await unfold(page, "Snooze…");
    await page.getByRole("combobox", { name: /^For/ }).selectOption("4 hours");
    await page.getByRole("spinbutton", { name: "Or until this many more fail" }).fill("500");
    await button(page, "Snooze this class").click();
    await expect(page.getByRole("status")).toHaveText(/^Snoozed\. It reopens in [34] hours.*, or after \d{3} more\.$/);
    await openTab(page, "Open");
    await expect(link(page, classes.tax.title)).toBeVisible();
    await expect(link(page, classes.guests.title)).toBeHidden();
    await openTab(page, "Snoozed 1");
    await follow(link(page, classes.guests.title));
    await button(page, "End the snooze").click();
    await expect(page.getByRole("status")).toBeHidden();
  });

  await expect(timeline).toHaveText([
    /^triager reopened/,
    /^triager snoozed/,
    /^triager wrote a note/,
    /^triager assigned/,
  ]);
});

test("a class that was resolved in a version comes back when that version fails", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.tax);
  // What trickles in until the deploy fails in 1.8.2, and so cannot reopen it.
  await unfold(page, "Resolve…");
  await textbox(page, "Fixed in version").fill("1.8.3");
  await button(page, "Resolve this class").click();
  await expect(page.getByRole("status")).toHaveText(/^Resolved as fixed in 1\.8\.3, with \d+ messages still parked\.$/);
  await openTab(page, "Resolved 1");
  await expect(rows(page)).toHaveText([/^TaxServiceError/]);

  await switchShop(page, "Deploy consumer 1.8.3");
  await search(page, "48113");
  await requestReplay(page, "1.8.3 should do without the tax service");
  await approve(page);
  await expect(region(page, "Progress")).toContainText("1 came back");

  await openTab(page, "Came back 1");
  await follow(link(page, classes.tax.title));
  await expect(page.getByRole("status")).toHaveText(
    "It came back: it was resolved as fixed in 1.8.3, and has failed again.",
  );
});
