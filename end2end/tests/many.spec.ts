import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  button,
  classes,
  download,
  follow,
  heading,
  link,
  openClass,
  parked,
  rows,
  subjects,
  switchShop,
  textbox,
  tick,
  visit,
} from "../support/steps";

test("ticked rows, or all that match, are exported, discarded and restored by their exact count", async ({ page }) => {
  const confirm = async (words: string, outcome: string) => {
    await expect(heading(page)).toHaveText(words);
    await textbox(page, "Reason").fill("Agreed with finance");
    await follow(button(page, words));
    await expect(heading(page)).toHaveText(outcome);
  };
  await actAs(page, "triager");
  // With the cause fixed, no more trickle in.
  await switchShop(page, "Deploy consumer 1.8.3");
  await openClass(page, classes.guests);
  const classPage = page.url();
  const all = await parked(page);
  const [first, , third] = await subjects(page).allTextContents();

  await test.step("two ticked rows are discarded", async () => {
    await tick(page, 0, 2);
    await follow(button(page, "Discard…"));
    await confirm("Discard 2 messages", "Discarded 2 messages");
    await visit(page, classPage);
    await follow(link(page, "Discarded 2"));
    await expect(subjects(page)).toHaveText([`${first}`, `${third}`]);
  });

  await test.step("the affected keys are listed and downloaded", async () => {
    await visit(page, classPage);
    await follow(link(page, `${all} business keys: see or export them`));
    await expect(rows(page).filter({ hasText: "1 discarded" })).toHaveCount(2);
    const keys = await subjects(page).allTextContents();
    expect(keys).toHaveLength(all);

    const [header, ...lines] = (await download(link(page, "Keys as CSV"))).trimEnd().split("\r\n");
    // Without the byte order mark, a spreadsheet guesses the encoding.
    expect(header).toBe('\uFEFF"key","field","messages","parked","reserved","replayed","in_doubt","discarded"');
    const line = (key: string) => `${key},"/orderId",1,${key === first || key === third ? "0,0,0,0,1" : "1,0,0,0,0"}`;
    expect(lines.sort()).toEqual(keys.map(line).sort());
  });

  await test.step("with no tick, the rows of every page are discarded", async () => {
    await visit(page, classPage);
    await expect(link(page, "Next page")).toBeVisible();
    await expect(page.getByText(`All ${all - 2} that match`)).toBeVisible();
    await follow(button(page, "Discard…"));
    await confirm(`Discard ${all - 2} messages`, `Discarded ${all - 2} messages`);
  });

  await test.step("all are restored", async () => {
    await follow(link(page, "See discarded messages"));
    await follow(button(page, "Restore…"));
    await confirm(`Restore ${all} messages`, `Restored ${all} messages`);
    await visit(page, classPage);
    expect(await parked(page)).toBe(all);
  });
});

test("ticks last from page to page, until they are cleared", async ({ page }) => {
  const ticked = page.getByRole("checkbox", { checked: true });
  const bar = page.getByRole("group", { name: "Act on many" });
  await actAs(page, "triager");
  await openClass(page, classes.guests);
  await tick(page, 0, 1);
  await follow(button(page, "Next page"));
  await expect(bar).toContainText("2 on other pages");
  await tick(page, 0);
  await follow(button(page, "First page"));
  await expect(ticked).toHaveCount(2);
  const withTicks = page.url();

  await rows(page).first().getByRole("checkbox").uncheck();
  await follow(button(page, "Discard…"));
  await expect(heading(page)).toHaveText("Discard 2 messages");

  await visit(page, withTicks);
  await follow(bar.getByRole("link", { name: "Clear" }));
  await expect(ticked).toHaveCount(0);
  await expect(bar.getByText(/^All \d+ that match$/)).toBeVisible();
});
