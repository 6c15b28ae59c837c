import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  approve,
  button,
  classes,
  follow,
  heading,
  link,
  openClass,
  region,
  setPace,
  startRequest,
  subjects,
  submitRequest,
  textbox,
} from "../support/steps";

test("edits cure guest orders without a deploy: one by hand, and the rest with a JSON Patch", async ({ page }) => {
  const preview = region(page, "What will happen");
  const edit = region(page, "The edit");
  await actAs(page, "triager");
  await openClass(page, classes.guests);

  await test.step("one message", async () => {
    await follow(subjects(page).first());
    await follow(link(page, "Edit and replay…"));
    const payload = textbox(page, "Payload");
    await payload.fill((await payload.inputValue()).replace("{", '{"customerId": "walk-in",'));
    await button(page, "Preview").click();
    await expect(preview).toContainText(/\+\s*"customerId": "walk-in"/);
    await setPace(page);
    await submitRequest(page, "Support found the customer");
    await approve(page);
    await expect(edit).toContainText("The edit changes 1 message");
    await expect(edit).toContainText(/\+\s*"customerId": "walk-in"/);
    await expect(heading(page)).toContainText("Completed");
  });

  await test.step("the original is kept", async () => {
    await follow(edit.getByRole("link", { name: /^Message \d+/ }));
    await expect(heading(page)).toContainText("Replayed");
    await expect(region(page, "Payload")).toContainText('"guest": true');
    await expect(region(page, "Payload")).not.toContainText("walk-in");
  });

  await test.step("a patch is previewed", async () => {
    const patch = async (op: string) => {
      await textbox(page, "JSON Patch for every message").fill(
        JSON.stringify([{ op, path: "/customerId", value: "guest" }]),
      );
      await button(page, "Preview").click();
    };
    await actAs(page, "triager");
    await follow(link(page, classes.guests.title).first());
    await startRequest(page);
    await page.getByText("What is sent, and where").click();
    await patch("replace");
    await expect(preview).toContainText("left out: the edit does not apply.");
    await expect(preview).toContainText("Nothing is left to replay.");
    await patch("add");
    await expect(preview).toContainText(/The edit changes \d\d messages/);
    await expect(preview).toContainText(/\+\s*"customerId": "guest"/);
    await setPace(page);
    await submitRequest(page, "Guests share one customer");
  });

  await test.step("the approver sees the difference", async () => {
    await actAs(page, "approver");
    await expect(edit).toContainText(/\+\s*"customerId": "guest"/);
    await expect(region(page, "The plan")).toContainText("Edited messages. The originals are kept");
    await button(page, "Approve and send").click();
    await expect(heading(page)).toContainText("Completed");
    await expect(region(page, "Progress")).toContainText(/(\d\d) of \1 sent, 0 came back/);
  });
});
