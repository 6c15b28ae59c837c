import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  approve,
  button,
  cancelReplay,
  classes,
  follow,
  heading,
  link,
  openClass,
  region,
  rows,
  setPace,
  stages,
  startRequest,
  submitRequest,
  switchShop,
  textbox,
} from "../support/steps";

test("a rehearsal fails before the fix and passes after it, with production untouched until a resume", async ({
  page,
}) => {
  const progress = region(page, "Progress");
  const rehearse = async (reason: string) => {
    await startRequest(page);
    await page.getByRole("checkbox", { name: "Rehearse first, with copies on orders-staging" }).check();
    await expect(region(page, "What will happen")).toContainText("Rehearses");
    await setPace(page);
    await submitRequest(page, reason);
    await actAs(page, "approver");
    await expect(region(page, "The plan")).toContainText(/puts real data into orders-staging: unmasked copies of \d+/);
    await button(page, "Approve and rehearse").click();
  };
  await actAs(page, "triager");
  await openClass(page, classes.guests);

  await test.step("before the fix", async () => {
    await rehearse("Guest orders may pass now");
    await expect(heading(page)).toContainText("Halted");
    await expect(page.getByRole("status")).toContainText("The rehearsal failed, and nothing went to production.");
    await expect(stages(page)).toHaveText([/^Rehearsal, \d+ messages Failed/, /Not started/]);
    await expect(progress).toContainText(/(?<!\d)0 of 4\d sent/);
    await cancelReplay(page);
  });

  await test.step("after the fix", async () => {
    await switchShop(page, "Deploy consumer 1.8.3");
    await actAs(page, "triager");
    await follow(link(page, classes.guests.title));
    await rehearse("1.8.3 accepts guest orders");
    await expect(heading(page)).toContainText("Paused");
    await expect(page.getByRole("status")).toContainText("The rehearsal passed. Nothing has gone to production yet.");
    await expect(stages(page)).toHaveText([/^Rehearsal, \d+ messages Passed/, /^Everything/]);
    await expect(progress).toContainText(/(?<!\d)0 of 4\d sent/);
  });

  await button(page, "Resume").click();
  await expect(heading(page)).toContainText("Completed");
  await expect(progress).toContainText(/(4\d) of \1 sent, 0 came back/);
});

test("a stopped consumer makes the canary inconclusive, and the replay resumes once it runs", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.guests);
  await switchShop(page, "Deploy consumer 1.8.3");
  await switchShop(page, "Stop the orders consumer");
  await startRequest(page);
  await setPace(page, { stages: "1" });
  await submitRequest(page, "1.8.3 accepts guest orders");
  await approve(page);

  await expect(heading(page)).toContainText("Paused");
  await expect(page.getByRole("status")).toContainText("its consumer may not have reached this stage. Is it running?");
  await expect(stages(page)).toHaveText([/^Canary, 1 message Inconclusive/, /Not started/]);

  await switchShop(page, "Start the orders consumer");
  await button(page, "Resume").click();
  await expect(heading(page)).toContainText("Completed");
  await expect(stages(page)).toHaveText([/^Canary, 1 message Passed/, /^The rest, \d+ messages Passed/]);

  await follow(link(page, "In doubt").and(page.locator('[href="/in-doubt"]')));
  await expect(heading(page)).toHaveText("In doubt");
  await expect(page.getByText("Nothing is in doubt")).toBeVisible();
  await expect(button(page, "Settle")).toBeHidden();
});

test("the backlog guard waits for the consumer, and a replay can be slowed and paused with all others", async ({
  page,
}) => {
  const plan = region(page, "The plan");
  const setRate = async (rate: string) => {
    const field = page.getByRole("spinbutton", { name: "Messages a second" });
    if (await field.isHidden()) await page.getByText("Slow down…").click();
    await field.fill(rate);
    await button(page, "Set the rate").click();
  };
  await actAs(page, "triager");
  await openClass(page, classes.tax);
  await switchShop(page, "Restore the tax service");
  await switchShop(page, "Stop the orders consumer");
  await startRequest(page);
  await setPace(page);

  await test.step("the form suggests a rate from the consumer's capacity", async () => {
    const rate = await textbox(page, "Messages a second").inputValue();
    await expect(page.getByText(`75.4 a second are spare. The suggested rate is ${rate} a second`)).toBeVisible();
  });

  await test.step("the guard waits", async () => {
    await textbox(page, "Messages a second").fill("20");
    await textbox(page, "Wait while the destination holds").fill("5");
    await submitRequest(page, "The tax service is restored");
    await expect(plan).toContainText("While a destination holds 5 messages or more");
    await approve(page);
    await expect(page.getByRole("status")).toHaveText(
      /^The backlog guard is waiting: orders holds \d+ messages, and the bound is 5\.$/,
    );
    await expect(heading(page)).toContainText("Running");
  });

  await test.step("slowing needs no new approval", async () => {
    await setRate("0.5");
    await expect(plan).toContainText("At most 0.5 a second, slowed from 20");
    await expect(heading(page)).toContainText("Running");
  });

  await test.step("one action pauses every replay", async () => {
    await follow(page.getByRole("main").getByRole("link", { name: "Replays", exact: true }));
    await page.getByText("Pause every replay…").click();
    await textbox(page, "Reason").fill("Checkout is struggling");
    await button(page, "Pause every replay").click();
    await expect(rows(page)).toHaveText([/Paused/]);
    await page.getByText("Lift the pause…").click();
    await button(page, "Let replays start").click();
    await expect(page.getByText("No replay starts")).toBeHidden();
    await expect(rows(page)).toHaveText([/Paused/]);
    await follow(link(page, "Replay 1:"));
    await expect(page.getByRole("status")).toHaveText(
      /Paused with every other replay by approver.+Checkout is struggling/,
    );
  });

  await switchShop(page, "Start the orders consumer");
  await setRate("20");
  await expect(plan).not.toContainText("slowed from");
  await button(page, "Resume").click();
  await expect(heading(page)).toContainText("Completed");
  await expect(region(page, "Progress")).toContainText(/(\d{3}) of \1 sent, 0 came back/);
});
