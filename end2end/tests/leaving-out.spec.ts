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
  openKeyForm,
  region,
  requestReplay,
  search,
  startRequest,
  subjects,
  submitRequest,
  textbox,
  visit,
} from "../support/steps";

test("a warning's messages are left out with one click, on the form and on the request", async ({ page }) => {
  const warning = (name: string) => region(page, name).locator(".notice", { hasText: "replayed before" });
  const planned = async () => Number((await heading(page).innerText()).match(/(\d+) messages/)?.[1]);
  await actAs(page, "triager");
  await openClass(page, classes.guests);

  await test.step("a canary comes back", async () => {
    await requestReplay(page, "Guest orders may pass now");
    await approve(page);
    await expect(heading(page)).toContainText("Halted");
    await cancelReplay(page);
    await actAs(page, "triager");
  });
  const all = await planned();

  await test.step("on the form", async () => {
    await follow(link(page, "Replay what is parked again…"));
    const notice = warning("What will happen");
    await expect(notice).toContainText("1 message: replayed before");
    await notice.getByRole("checkbox", { name: "Leave out" }).check();
    await expect(notice).toContainText("1 message left out: replayed before");
    await expect(region(page, "What will happen")).toContainText(`orders gets ${all - 1}`);
    await notice.getByRole("checkbox", { name: "Leave out" }).uncheck();
    await expect(region(page, "What will happen")).toContainText(`orders gets ${all}`);
    await submitRequest(page, "A second try");
  });

  await test.step("on the request, which is replaced", async () => {
    await expect(heading(page)).toContainText(`Replay 2: ${all} messages`);
    await follow(warning("The plan").getByRole("button", { name: "Leave out" }));
    await expect(heading(page)).toHaveText(`Replay 3: ${all - 1} messages from orders Awaiting approval`);
    await expect(warning("The plan")).toContainText("1 message left out: replayed before");
    await visit(page, "/replays/2");
    await expect(heading(page)).toContainText("Cancelled");
  });
});

test("keys that already took effect are left out or discarded, and those that match nothing are reported", async ({
  page,
}) => {
  const unmatched = region(page, "Keys that match nothing");
  await actAs(page, "triager");
  await openClass(page, classes.tax);
  const classPage = page.url();
  const [first, second, third] = await subjects(page).allTextContents();

  await test.step("an uploaded CSV", async () => {
    const csv = `status,orderId\r\npaid,${first}\r\n"paid, late",${second}\r\npaid,12345678901234567890\r\n`;
    await startRequest(page);
    await openKeyForm(page);
    await page
      .getByLabel("A CSV file or a plain list")
      .setInputFiles({ name: "paid.csv", mimeType: "text/csv", buffer: Buffer.from(csv) });
    await follow(button(page, "Match the keys"));
    await expect(heading(page)).toHaveText("2 of 3 keys matched 2 parked messages in orders");
    await expect(region(page, "Actions")).toContainText(/From column\s*orderId/);
    await expect(unmatched.locator("pre")).toHaveText("12345678901234567890");
    await follow(link(page, "Discard those that match"));
    await textbox(page, "Reason").fill("These were charged");
    await follow(button(page, "Discard 2 messages"));
    await expect(heading(page)).toHaveText("Discarded 2 messages");
    await visit(page, classPage);
    await expect(link(page, "Discarded 2")).toBeVisible();
  });

  await test.step("a pasted list", async () => {
    await startRequest(page);
    await openKeyForm(page);
    await textbox(page, "Or paste the keys").fill(`${third}\n00${third}\n`);
    await follow(button(page, "Match the keys"));
    await expect(heading(page)).toHaveText("1 of 2 keys matched 1 parked message in orders");
    await expect(unmatched.locator("pre")).toHaveText(`00${third}`);
    await startRequest(page);
    await expect(region(page, "What will happen")).toContainText("1 message left out: already applied");
    await submitRequest(page, "The rest were never charged");
    await expect(region(page, "The plan")).toContainText("1 message left out: already applied");
    await search(page, `${third}`);
    await expect(heading(page)).toHaveText(`${third} Parked`);
  });
});

test("a key list is read again from another of its columns", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.tax);
  const [first] = await subjects(page).allTextContents();
  const file = { name: "paid.csv", mimeType: "text/csv", buffer: Buffer.from(`orderId;Shop reference\n7;${first}\n`) };
  await startRequest(page);
  await openKeyForm(page);
  await page.getByLabel("A CSV file or a plain list").setInputFiles(file);
  await follow(button(page, "Match the keys"));
  await expect(heading(page)).toHaveText("0 of 1 key matched 0 parked messages in orders");

  await follow(link(page, "Use another column"));
  await page.getByLabel("Column").selectOption("Shop reference");
  await page.getByLabel("A CSV file or a plain list").setInputFiles(file);
  await follow(button(page, "Match the keys"));
  await expect(heading(page)).toHaveText("1 of 1 key matched 1 parked message in orders");
  await expect(region(page, "Actions")).toContainText(/From column\s*Shop reference/);
  await startRequest(page);
  await expect(region(page, "What will happen")).toContainText("1 message left out: already applied");
});

test("a hold blocks a new request and the approval of an earlier one, until it is released", async ({
  page,
  expectFailedRequest,
}) => {
  await actAs(page, "triager");
  await openClass(page, classes.guests);
  const classPage = page.url();
  await follow(subjects(page).first());
  await expect(region(page, "Payload")).toBeVisible();
  await requestReplay(page, "One guest is waiting");
  await follow(link(page, classes.guests.title));

  await page.getByText("Hold…").click();
  await textbox(page, "Why").fill("Finance is checking these");
  await button(page, "Hold this class").click();
  await expect(page.getByRole("status")).toHaveText("On hold by triager: Finance is checking these");
  await expect(button(page, /^Replay \d+/)).toBeDisabled();
  await expect(region(page, "Actions")).toContainText("This class is on hold.");

  await visit(page, "/replays/1");
  await actAs(page, "approver");
  expectFailedRequest(409);
  await button(page, "Approve and send").click();
  await expect(page.getByRole("alert")).toContainText("is on hold. Release it first.");
  await expect(heading(page)).toContainText("Awaiting approval");

  await actAs(page, "triager");
  await visit(page, classPage);
  await page.getByText("Release the hold…").click();
  await button(page, "Release this class").click();
  await expect(link(page, /^Replay \d+ messages…$/)).toBeVisible();
  await visit(page, "/replays/1");
  await approve(page);
});
