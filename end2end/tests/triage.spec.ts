import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  addNote,
  anotherTab,
  awaitBacklog,
  button,
  classes,
  follow,
  heading,
  link,
  openClass,
  region,
  rows,
  search,
  searchBox,
  subjects,
  visit,
} from "../support/steps";

test("support signs in and finds out what happened to an order", async ({ page, expectFailedRequest }) => {
  await visit(page, "/");
  await page.getByRole("textbox", { name: "Name" }).fill("triager");
  await page.getByRole("textbox", { name: "Password" }).fill("not-the-password");
  expectFailedRequest(401);
  await button(page, "Sign in").click();
  await expect(page.getByRole("alert")).toContainText("password");
  await expect(page.getByRole("textbox", { name: "Name" })).toHaveValue("triager");
  await page.getByRole("textbox", { name: "Password" }).fill("nixie-demo");
  await follow(button(page, "Sign in"));

  await expect(heading(page)).toHaveText("Inbox");
  // No row is added under the pointer.
  await page.mouse.move(0, 0);
  await expect(rows(page)).toHaveCount(7);
  await awaitBacklog(page, classes.tax);
  await expect(rows(page).first()).toContainText(classes.tax.title);

  await search(page, "48113");
  await expect(heading(page)).toHaveText("48113 Parked");
  await expect(page.getByText(/^Failed 3 times and was parked .+\. It waits for a replay\.$/)).toBeVisible();
  await expect(region(page, "Why it failed")).toContainText("HTTP 503 for order 48113");
  await expect(region(page, "Payload")).toContainText('"orderId": 48113');
});

test("markup in a note or a page title stays text", async ({ page }) => {
  const markup = "</title></textarea></script><img src=x> &amp; <b>bold</b>";
  const note = region(page, "Notes and replays").getByRole("listitem");
  await actAs(page, "triager");
  await openClass(page, classes.tax);

  // The note arrives by a refresh first, and with the page on the visit that follows.
  await addNote(page, markup);
  await expect(note).toContainText(markup);
  await expect(page.getByRole("textbox", { name: "Note" })).toHaveValue("");
  await visit(page, page.url());
  await expect(note).toContainText(markup);

  await search(page, markup);
  await expect(page).toHaveTitle(`Messages with “${markup}” · Nixie`);
  await expect(searchBox(page)).toHaveValue(markup);
});

test("a note being typed survives a refresh and a refusal", async ({ page, expectFailedRequest }) => {
  const box = page.getByRole("textbox", { name: "Note" });
  const notes = region(page, "Notes and replays").getByRole("listitem");
  await actAs(page, "triager");
  await openClass(page, classes.tax);
  await box.fill("Half a thought");

  // Only the page's own refresh can bring a note from another tab here.
  await addNote(await anotherTab(page), "Written in another tab");
  await expect(notes).toContainText(["Written in another tab"]);
  await expect(box).toHaveValue("Half a thought");
  await expect(box).toBeFocused();

  const tooLong = "x".repeat(64 * 1024 + 1);
  expectFailedRequest(422);
  await addNote(page, tooLong);
  await expect(page.getByRole("alert")).toContainText("65,537 bytes long, and the limit is 64 KiB");
  await expect(box).toHaveValue(tooLong);
  await expect(notes).toHaveCount(1);
});

test("a message is discarded with a reason, and restored", async ({ page }) => {
  const history = region(page, "History").getByRole("listitem");
  await actAs(page, "triager");
  await awaitBacklog(page, classes.tax);
  await search(page, "48113");

  await page.getByText("Discard…").click();
  await page.getByRole("textbox", { name: "Reason for discarding" }).fill("The customer ordered again");
  await button(page, "Discard this message").click();
  await expect(heading(page)).toHaveText("48113 Discarded");
  await expect(history.first()).toContainText(/triager discarded this message.*The customer ordered again/);
  await expect(link(page, "Replay this message")).toBeHidden();

  await button(page, "Restore this message").click();
  await expect(heading(page)).toHaveText("48113 Parked");
  await expect(history.first()).toContainText("triager restored this message");
});

test("a viewer pages through payments, but sees no secret and may change nothing", async ({ page }) => {
  const orders = subjects(page);
  await actAs(page, "viewer");
  await openClass(page, classes.refunds);

  await test.step("paging", async () => {
    await expect(orders).toHaveCount(25);
    const firstPage = await orders.allTextContents();
    await follow(link(page, "Next page"));
    await expect(link(page, "Next page")).toBeHidden();
    const both = [...firstPage, ...(await orders.allTextContents())];
    expect(both.length).toBeGreaterThanOrEqual(classes.refunds.backlog);
    expect(new Set(both).size).toBe(both.length);
    await follow(link(page, "First page"));
    await expect(orders).toHaveText(firstPage);
  });

  await test.step("actions are disabled, with the reason", async () => {
    for (const [name, takes] of [
      [/^Replay \d+/, "triager role to request a replay"],
      ["Add note", "support or triager role to write a note"],
    ] as const) {
      await expect(button(page, name)).toBeDisabled();
      await expect(page.getByText(`It takes the ${takes}.`).first()).toBeVisible();
    }
    await expect(button(page, "Discard…")).toBeDisabled();
    await expect(button(page, "Discard…")).toHaveAccessibleDescription(
      "It takes the triager role to discard messages.",
    );
  });

  await test.step("secrets never reach the browser", async () => {
    await follow(orders.first());
    await expect(region(page, "Payload")).toContainText('"apiKey": "[masked]"');
    const served = await (await page.request.get(page.url())).text();
    expect(served).toContain("apiKey");
    expect(served).not.toContain("demo-key-not-a-real-secret");
    expect(served).not.toContain("4242424242424242");
  });
});
