import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  addNote,
  anotherTab,
  button,
  classes,
  follow,
  heading,
  link,
  mergeInto,
  openClass,
  parked,
  region,
  search,
  subjects,
  switchShop,
  textbox,
  unfold,
  visit,
} from "../support/steps";

test("what some messages have in common filters them, and they can be replayed alone", async ({ page }) => {
  await actAs(page, "triager");
  await switchShop(page, "Deploy consumer 1.8.3");
  await openClass(page, classes.guests);
  const guests = await parked(page);
  // Each class of the demo is uniform, so it takes a merge to make one that a filter can divide.
  await openClass(page, classes.truncated);
  await mergeInto(page, classes.guests);
  expect(await parked(page)).toBeGreaterThan(guests);

  await follow(region(page, "What they have in common").getByRole("link", { name: /^order\.placed \d\d%$/ }));
  await expect(textbox(page, "Filter these messages")).toHaveValue("kind:order.placed");
  expect(await parked(page)).toBe(guests);
  await follow(button(page, "Replay…"));
  await expect(heading(page)).toHaveText(`Replay ${guests} messages from orders`);
  // A truncated message would be left out for having no original, and give the same count.
  await expect(region(page, "What will happen")).not.toContainText("left out");
});

test("a message is read in a preview, as a tree with its stack, and beside another", async ({ page }) => {
  const preview = region(page, "Preview");
  await actAs(page, "triager");
  await openClass(page, classes.shipping);
  const [first = "", second = ""] = await subjects(page).allTextContents();

  await test.step("the preview is in the URL, and follows j and k", async () => {
    await link(page, "Preview").first().click();
    await expect(preview.getByRole("heading")).toHaveText(`${first} Parked`);
    await page.keyboard.press("j");
    await expect(preview.getByRole("heading")).toHaveText(`${second} Parked`);
    const secondUrl = page.url();
    await page.keyboard.press("k");
    await expect(preview.getByRole("heading")).toHaveText(`${first} Parked`);

    await visit(page, secondUrl);
    await expect(preview.getByRole("heading")).toHaveText(`${second} Parked`);
    await page.keyboard.press("Escape");
    await expect(preview).toBeHidden();
    await expect(page).not.toHaveURL(/preview=/);
  });

  await test.step("two rows are picked with x, and compared", async () => {
    await subjects(page).first().focus();
    for (const key of "xjx") await page.keyboard.press(key);
    await follow(button(page, "Compare"));
    await expect(page.getByRole("columnheader")).toContainText([first, second]);
    await expect(page.getByRole("deletion").filter({ hasText: "orderId" })).toContainText(first);
    await expect(page.getByRole("insertion").filter({ hasText: "orderId" })).toContainText(second);
    await expect(page.getByRole("cell", { name: '"template": "order-shipped"' })).toHaveCount(2);
    await expect(page.getByRole("deletion").filter({ hasText: "order-shipped" })).toHaveCount(0);
  });

  await test.step("the stack sets the error apart from the consumer's frames", async () => {
    await follow(link(page, first));
    const failure = region(page, "Why it failed");
    await expect(failure.locator(".cause")).toContainText("TypeError: Cannot read properties of undefined");
    await expect(failure.locator(".own")).toContainText(["at trackingLink", "at render", "at Runtime.handler"]);
  });

  await test.step("a folded branch stays folded", async () => {
    const country = region(page, "Payload").getByText('"country": "US"');
    const history = region(page, "History").getByRole("listitem");
    await search(page, "48113");
    await expect(country).toBeVisible();
    await unfold(page, '"shipTo"');
    await expect(country).toBeHidden();

    await addNote(await anotherTab(page), "From another tab");
    await expect(history.first()).toContainText("From another tab");
    await expect(country).toBeHidden();
    // Unlike a live refresh, the one after an action renders the payload again.
    await addNote(page, "From this tab");
    await expect(history.first()).toContainText("From this tab");
    await expect(country).toBeHidden();
    await unfold(page, '"shipTo"');
    await expect(country).toBeVisible();
  });
});
