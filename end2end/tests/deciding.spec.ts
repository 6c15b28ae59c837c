// The second person is really another, and a click acts once, on what its page showed.

import { expect, type Locator, type Page } from "@playwright/test";
import { inspect } from "../support/accessibility";
import { PHONE } from "../support/layout";
import {
  button,
  createToken,
  follow,
  heading,
  link,
  navigate,
  region,
  row,
  rows,
  setPace,
  stages,
  submitRequest,
  textbox,
  unfold,
  visit,
} from "../support/steps";
import { order, range, startFor, test } from "../support/team";

test.use({ hasTouch: true });

const checkbox = (page: Page, name: string | RegExp) => page.getByRole("checkbox", { name });

async function centreOf(control: Locator) {
  await control.hover();
  const box = await control.boundingBox();
  if (!box) throw new Error(`${control} is not shown`);
  return [box.x + box.width / 2, box.y + box.height / 2] as const;
}

/** A double click at its worst: the page has changed before the second half lands. */
async function doubleClick(control: Locator, changed: () => Promise<void>) {
  const { mouse } = control.page();
  await mouse.click(...(await centreOf(control)));
  await changed();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

/** A long watch keeps the replay at its stage however slow the machine is. */
async function requestInStages(page: Page, orders: number[], sizes: string) {
  await startFor(page, orders);
  await setPace(page, { stages: sizes, watchSeconds: 600 });
  await submitRequest(page, "The tax service is back");
}

async function approveAs(approver: Page, replay: number) {
  await visit(approver, `/replays/${replay}`);
  await button(approver, "Approve and send").click();
  await expect(region(approver, "The request")).toContainText("Approved by");
}

test.describe(() => {
  test.use({ approvers: 2 });

  test("nobody who wrote a revision approves it, and each approver counts once", async ({ page, colleague, team }) => {
    const duplicates = (on: Page) => on.locator(".notice", { hasText: "the same business key" });
    await team.signIn(page, "lead");
    await team.signIn(colleague, "deputy");
    await team.park(page, [7001, 7001, 7002, 7003, 7003, 7004].map(order));

    await test.step("a colleague leaves messages out", async () => {
      await startFor(page, [7001, 7002]);
      await unfold(page, "What is sent, and where");
      await textbox(page, "JSON Patch for every message").fill('[{"op": "add", "path": "/refund", "value": true}]');
      await submitRequest(page, "These are refunds");
      await visit(colleague, page.url());
      await follow(duplicates(colleague).getByRole("button", { name: "Leave out" }));
      await expect(heading(colleague)).toHaveText("Replay 2: 2 messages from orders Awaiting approval");
      await expect(button(colleague, "Approve")).toBeDisabled();
    });

    await test.step("the author follows the link, and cannot approve either", async () => {
      await expect(heading(page)).toContainText("Cancelled");
      await follow(page.getByRole("status").getByRole("link", { name: "replay 2" }));
      await expect(region(page, "The request")).toContainText(/Requested by\s*lead\s*Revised by\s*deputy/);
      await expect(region(page, "The request").getByRole("link", { name: "replay 1" })).toHaveAttribute(
        "href",
        "/replays/1",
      );
      await expect(region(page, "The edit")).toContainText("The edit changes 2 messages");
      await expect(button(page, "Approve")).toBeDisabled();
      await expect(region(page, "Decision")).toContainText("someone else has to approve it");
    });

    await test.step("one approval of two", async () => {
      await team.signIn(colleague, "approver");
      await button(colleague, "Approve").click();
      await expect(region(colleague, "Decision")).toContainText("1 of 2 approvals given. Yours is one");
      await expect(button(colleague, "Approve")).toBeHidden();
      await expect(region(page, "Decision")).toContainText("1 of 2 approvals given.");
      await expect(heading(page)).toContainText("Awaiting approval");
      expect(await team.consume()).toEqual([]);
    });

    await test.step("a double click makes one request, and none of the duplicates that it left out", async () => {
      await startFor(page, [7003, 7004]);
      await duplicates(page).getByRole("checkbox", { name: "Leave out" }).check();
      await expect(heading(page)).toHaveText("Replay 2 messages from orders");
      await textbox(page, "Reason").fill("The tax service is back");
      await checkbox(page, "The cause is fixed").check();
      await checkbox(page, "The consumer is idempotent").check();
      await navigate(page, () => button(page, "Request replay").dblclick({ delay: 40 }));
      await expect(heading(page)).toHaveText("Replay 3: 2 messages from orders Awaiting approval");
      await visit(page, "/replays");
      await expect(rows(page)).toHaveCount(3);
    });
  });
});

test("a running replay says what it waits for, and is steered only by what was seen", async ({
  page,
  colleague,
  team,
  expectFailedRequest,
}) => {
  const atSecondStage = [/^Canary, 1 message Promoted/, /^Ramp, 2 messages Watching/, /Not started/];
  await team.signIn(page, "lead");
  await team.signIn(colleague, "deputy");
  await team.park(page, range(7001, 7006).map(order));
  await requestInStages(page, range(7001, 7006), "1, 2");
  await approveAs(colleague, 1);

  await test.step("the stage says what it waits for", async () => {
    await expect(stages(page).first()).toContainText(
      "still holds 1 message, so its consumer may not have reached this stage.",
    );
    expect(await team.consume()).toHaveLength(1);
    await expect(stages(page).first()).toContainText(
      "The consumer has finished with this stage. The plan asks for a longer watch.",
    );
  });

  await test.step("two approvers skip the canary's watch, one just after the other", async () => {
    for (const each of [page, colleague]) await textbox(each, "Reason").fill("The canary is in the ledger");
    await button(colleague, "Skip this watch").click();
    await expect(stages(page)).toHaveText(atSecondStage);
    expectFailedRequest(409);
    await button(page, "Skip this watch").click();
    await expect(page.getByRole("alert")).toHaveText(/^Since you looked, deputy .+ Nothing was changed\./);
    await expect(stages(page)).toHaveText(atSecondStage);
  });

  await test.step("a double tap on Resume resumes", async () => {
    await button(colleague, "Pause").click();
    await expect(heading(colleague)).toContainText("Paused");
    await page.setViewportSize(PHONE);
    await visit(page, page.url());
    const spot = await centreOf(button(page, "Resume"));
    await page.touchscreen.tap(...spot);
    await expect(heading(page)).toContainText("Running");
    await page.touchscreen.tap(...spot);
    await expect(page.locator("[aria-busy]")).toHaveCount(0);
    await visit(page, page.url());
    await expect(heading(page)).toContainText("Running");
    await expect(stages(page)).toHaveText(atSecondStage);
    expect(await team.consume()).toHaveLength(2);
  });
});

test("double clicks and stale forms do no harm to accounts and tokens", async ({
  page,
  colleague,
  team,
  expectFailedRequest,
}) => {
  await team.signIn(colleague, "triager");
  await team.signIn(colleague, "owner");
  await team.signIn(page, "admin");
  const triager = row(page, /^triager/);

  await test.step("a roles form that was opened before a role was removed", async () => {
    for (const each of [page, colleague]) await visit(each, "/settings?tab=people&person=triager");
    await checkbox(page, /^auditor /)
      .first()
      .check();
    await checkbox(colleague, /^triager notes/).uncheck();
    await checkbox(colleague, /^viewer /)
      .first()
      .check();
    await follow(button(colleague, "Save the roles"));
    expectFailedRequest(409);
    await button(page, "Save the roles").click();
    await expect(page.getByRole("alert")).toHaveText(/^Since you looked, owner .+ Nothing was changed\./);
    await expect(checkbox(page, /^triager notes/)).not.toBeChecked();
    await visit(page, "/settings?tab=people");
    await expect(triager.getByRole("cell").nth(1)).toHaveText("viewer");
  });

  await test.step("Disable", async () => {
    await doubleClick(triager.getByRole("button", { name: "Disable" }), () =>
      expect(triager).toContainText("Disabled"),
    );
    await expect(page.locator("[aria-busy]")).toHaveCount(0);
    await visit(page, page.url());
    await expect(row(page, "Disabled")).toHaveText([/^triager/]);
  });

  await test.step("Revoke", async () => {
    await visit(page, "/settings?tab=tokens");
    for (const purpose of ["The nightly script", "The dashboard"]) await createToken(page, purpose);
    const other = await rows(page).last().getByRole("cell").first().innerText();
    await doubleClick(button(page, "Revoke").first(), () => expect(rows(page).first()).toContainText("Revoked"));
    await expect(page.locator("[aria-busy]")).toHaveCount(0);
    await visit(page, page.url());
    await expect(rows(page).locator("td:first-child")).toHaveText([other], { useInnerText: true });
  });
});

test("a pause of every replay and a restored database show on every page until they are lifted", async ({
  page,
  colleague,
  team,
  expectFailedRequest,
}) => {
  const [pause, restore] = [page.locator("#pause"), page.locator("#restore")];
  const expectStates = async (...states: RegExp[]) => expect(rows(page)).toHaveText(states);
  await team.signIn(page, "lead");
  await team.signIn(colleague, "deputy");
  await team.park(page, range(7001, 7007).map(order));
  await requestInStages(page, range(7001, 7003), "1");
  await requestInStages(page, range(7004, 7006), "1");

  await test.step("requests that are approved during a pause wait for it", async () => {
    await visit(page, "/replays");
    await unfold(page, "Pause every replay…");
    await button(page, "Pause every replay").click();
    await expect(pause).toContainText("No replay starts. lead paused them all.");
    for (const replay of [1, 2]) await approveAs(colleague, replay);
    await expect(heading(colleague)).toContainText("Paused");
    await expect(link(colleague, "Deal with it on the Replays page")).toHaveAttribute("href", "/replays");
    expect(await team.consume()).toEqual([]);

    await unfold(page, "Lift the pause…");
    await inspect(page, "the pause and its form");
    await button(page, "Let replays start").click();
    await expect(pause).toBeHidden();
    await expectStates(/1 sent.*Running/, /1 sent.*Running/);
  });

  await test.step("a restore pauses them, and plans leave out what was parked", async () => {
    await team.restoreDatabase();
    await expect(restore).toContainText("The database may have been restored from a backup.");
    await expectStates(/Paused/, /Paused/);
    await visit(colleague, "/replays/new?queue=orders");
    await expect(region(colleague, "What will happen")).toContainText(
      "1 message left out: parked before the database was restored",
    );
    await expect(checkbox(colleague, "Send anyway")).not.toBeChecked();
    await inspect(colleague, "a plan after a restore");
  });

  await test.step("settling sends of two replays, one of which a colleague has just settled", async () => {
    const choose = async (on: Page, ...replays: number[]) => {
      await visit(on, "/in-doubt");
      for (const id of replays) await row(on, `replay ${id}`).first().getByRole("checkbox").check();
      await on.getByRole("radio", { name: "They arrived" }).check();
      await textbox(on, "How you know").fill("They are in the ledger");
    };
    await choose(page, 1, 2);
    await inspect(page, "sends in doubt");
    await choose(colleague, 2);
    await button(colleague, "Settle the ticked sends").click();
    await expect(rows(colleague)).toHaveCount(3);
    expectFailedRequest(409);
    await button(page, "Settle the ticked sends").click();
    await expect(page.getByRole("alert")).toHaveText(
      /^Settled 1 ticked send of replay 1\. Did not settle 1 ticked send of replay 2: someone has just settled/,
    );
    await expect(rows(page)).toHaveCount(2);
  });

  await test.step("stating that nothing was sent lets them go on", async () => {
    await follow(link(page, "Deal with it on the Replays page"));
    await unfold(page, "Nothing was sent after the backup…");
    await inspect(page, "the restore and its form");
    await textbox(page, "Reason").fill("We only moved hosts");
    await button(page, "State that nothing was sent").click();
    await expect(restore).toBeHidden();
    await expectStates(/Running/, /Running/);
    await expect(rows(colleague)).toHaveCount(0);
  });
});
