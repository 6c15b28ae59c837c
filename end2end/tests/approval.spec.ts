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
  requestReplay,
  rows,
  search,
  setPace,
  stages,
  startRequest,
  subjects,
  submitRequest,
  switchShop,
} from "../support/steps";

test("an approved replay halts at the canary before the fix, and completes in stages after it", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.tax);

  await test.step("the requester cannot approve", async () => {
    await requestReplay(page, "The tax service looks healthy");
    await expect(button(page, "Approve and send")).toBeDisabled();
    await expect(region(page, "Decision")).toContainText(
      "You requested this replay or wrote a part of it, so someone else has to approve it.",
    );
  });

  await test.step("the canary comes back, and nothing else is sent", async () => {
    await approve(page);
    await expect(heading(page)).toContainText("Halted");
    await expect(page.getByRole("status")).toContainText("1 of 1 sent came back");
    await expect(stages(page)).toHaveText([
      /^Canary, 1 message Failed/,
      /^Ramp, 10 messages Not started/,
      /^Ramp, 100 messages Not started/,
      /^The rest, \d+ messages Not started/,
    ]);
    await cancelReplay(page);
    await expect(region(page, "Progress")).toContainText(/1 of \d+ sent, 1 came back, \d+ not sent/);
  });

  await test.step("after the fix every stage passes", async () => {
    await switchShop(page, "Restore the tax service");
    await actAs(page, "triager");
    await follow(link(page, classes.tax.title));
    await startRequest(page);
    await setPace(page, { stages: "1, 10" });
    await submitRequest(page, "The tax service is restored");
    await approve(page);
    await expect(heading(page)).toContainText("Completed");
    await expect(stages(page)).toHaveText([
      /^Canary, 1 message Passed/,
      /^Ramp, 10 messages Passed/,
      /^The rest, \d+ messages Passed/,
    ]);
    await expect(region(page, "Progress")).toContainText(/(\d{3}) of \1 sent, 0 came back/);
  });

  await search(page, "48113");
  await expect(page.getByText(/It was replayed .+ and has not come back\.$/)).toBeVisible();
});

test("a rejection needs a reason, and parks the messages again", async ({ page, expectFailedRequest }) => {
  await actAs(page, "triager");
  await openClass(page, classes.guests);
  await requestReplay(page, "Guest orders should pass now");
  await actAs(page, "approver");

  expectFailedRequest(422);
  await button(page, "Reject").click();
  await expect(page.getByRole("alert")).toContainText("reason");
  await page.getByRole("textbox", { name: "Reason" }).fill("1.8.3 is not deployed yet");
  await button(page, "Reject").click();
  await expect(heading(page)).toContainText("Rejected");
  await expect(page.getByRole("status")).toContainText("1.8.3 is not deployed yet");

  await follow(link(page, classes.guests.title));
  await expect(link(page, /^Parked 4\d$/)).toBeVisible();
  await expect(link(page, "In a replay 0")).toBeVisible();
});

test("the requester may pause a replay, and only an approver may resume it", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.guests);
  await switchShop(page, "Deploy consumer 1.8.3");
  await startRequest(page);
  // A long watch keeps the replay running however slow the machine is.
  await setPace(page, { stages: "1, 10", watchSeconds: 600 });
  await expect(region(page, "What will happen")).toContainText("each watched for at least 10 minutes");
  await submitRequest(page, "1.8.3 accepts guest orders");
  await approve(page);
  await expect(stages(page).first()).toContainText("Watching");

  await actAs(page, "triager");
  await button(page, "Pause").click();
  await expect(heading(page)).toContainText("Paused");
  await expect(button(page, "Resume")).toBeDisabled();

  await actAs(page, "approver");
  await expect(button(page, "Pause")).toBeDisabled();
  await button(page, "Resume").click();
  await expect(heading(page)).toContainText("Running");
  await expect(button(page, "Resume")).toBeDisabled();
  await expect(stages(page)).toHaveText([/Watching\s*1 of 1 sent/, /Not started/, /Not started/]);
});

test("envelopes that hold no payload can only be replayed verbatim", async ({ page }) => {
  const preview = region(page, "What will happen");
  await actAs(page, "triager");
  await openClass(page, classes.truncated);
  await startRequest(page);
  await expect(preview).toContainText("left out: there is no original to send. The envelope holds no payload.");
  await expect(preview).toContainText("Nothing is left to replay.");

  await page.getByRole("radio", { name: "Verbatim" }).check();
  await expect(preview).toContainText(/orders gets [1-9]/);
  await submitRequest(page, "The consumer can read envelopes now");
  await expect(region(page, "The plan")).toContainText("Each dead letter as it arrived, envelope and all");
});

test("a FIFO replay halts when SQS moves its canary back", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.refunds);
  await startRequest(page);
  await setPace(page, { stages: "1, 10", watchSeconds: 600 });
  await submitRequest(page, "The refund handler was restarted");
  await expect(region(page, "The plan")).toContainText(/payments\.fifo gets \d+, in the order of each group/);
  await approve(page);
  await expect(heading(page)).toContainText("Halted");
  await expect(stages(page)).toHaveText([/^Canary, 1 message Failed/, /Not started/, /Not started/]);

  await follow(link(page, "Came back 1"));
  await expect(rows(page)).toHaveCount(1);
  await follow(subjects(page));
  await expect(page.getByText(/^Was replayed and came back 1 time/)).toBeVisible();
});
