import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  awaitBacklog,
  button,
  classes,
  follow,
  heading,
  navigate,
  openClass,
  region,
  rows,
  search,
  searchBox,
  subjects,
  textbox,
  visit,
} from "../support/steps";

test("search completes filters, takes a list of keys, and says what it did not find", async ({ page }) => {
  const offers = page.getByRole("listbox", { name: "Filters" }).getByRole("option");
  await actAs(page, "viewer");
  await openClass(page, classes.guests);
  const guest = await subjects(page).first().innerText();
  await awaitBacklog(page, classes.tax);

  await test.step("filters and their values complete", async () => {
    await page.keyboard.press("/");
    await page.keyboard.type("qu");
    await expect(offers).toHaveText([/^queue:/]);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await offers.filter({ hasText: "queue:orders" }).click();
    await expect(searchBox(page)).toHaveValue("queue:orders ");

    await page.keyboard.type("version:1");
    await expect(offers).toHaveText(["version:1.8.2"]);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Tab");
    await page.keyboard.type("DESERIALISE");
    await navigate(page, () => page.keyboard.press("Enter"));
    await expect(heading(page)).toHaveText("Messages with “queue:orders version:1.8.2 DESERIALISE”");
    await expect(rows(page).first()).toContainText(classes.truncated.title);
    await expect(rows(page).filter({ hasNotText: classes.truncated.title })).toHaveCount(0);
  });

  await test.step("a pasted column of keys", async () => {
    await searchBox(page).clear();
    await page.keyboard.insertText(`Order ID\n1. 48113\n2. 99998\n3. ${guest}\n4. 99999`);
    await expect(searchBox(page)).toHaveValue(/^Order ID⏎1\. 48113⏎/);
    await navigate(page, () => page.keyboard.press("Enter"));
    await expect(heading(page)).toHaveText("Messages with any of 4 keys");
    expect((await subjects(page).allTextContents()).sort()).toEqual(["48113", guest].sort());
    await expect(region(page, "Not found")).toContainText("2 keys not found.");
    await expect(region(page, "Not found").locator("pre")).toHaveText("99998 99999");
    await expect(region(page, "How the search was read")).toContainText(/Ignored\s*Order, ID/);
  });

  await test.step("more keys than a URL holds", async () => {
    const ids = Array.from({ length: 2200 }, () => crypto.randomUUID());
    await search(page, ["48113", ...ids].join(" "));
    await expect(heading(page)).toHaveText("Messages with any of 2,201 keys");
    await expect(searchBox(page)).toHaveValue(/^saved:\w+$/);
    await follow(button(page, "Who is affected"));
    await expect(subjects(page)).toHaveText(["48113"]);
  });

  await test.step("an empty result says how fresh intake is", async () => {
    await search(page, "unheard");
    await expect(page.getByText("No message matches")).toBeVisible();
    await expect(page.getByText(/^Nixie last looked at the queues that it watches (just now|.+ ago)\./)).toBeVisible();
  });

  // Decoded twice, the first would be "tax". As patterns, the next two would match it.
  for (const text of ["t%61x", "%41%5A", "t_x", "ta%", "it's"]) {
    await test.step(`${text} stays text`, async () => {
      await search(page, text);
      await expect(heading(page)).toHaveText(`Messages with “${text}”`);
      await expect(searchBox(page)).toHaveValue(text);
      await expect(page.getByText("No message matches")).toBeVisible();
    });
  }
});

test.describe(() => {
  test.use({ javaScriptEnabled: false });

  test("orders are looked up from a pasted mail without JavaScript", { tag: "@no-script" }, async ({ page }) => {
    await actAs(page, "viewer");
    await awaitBacklog(page, classes.tax);
    await visit(page, "/lookup");
    await textbox(page, "Order numbers").fill("Hi,\n\ncould you check these?\n- #48113\n- #99998\n\nThanks");
    await follow(button(page, "Look up"));
    await expect(page.getByRole("heading", { name: "48113" })).toBeVisible();
    await expect(region(page, "Not found").locator("pre")).toHaveText("99998");
    await expect(region(page, "What was searched")).toContainText("orders");
  });
});
