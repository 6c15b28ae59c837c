import { expect, type Locator, type Page } from "@playwright/test";
import { test } from "../support/fixtures";
import { finger, type Hands, keyboard, pointer } from "../support/hands";
import { PHONE } from "../support/layout";
import {
  awaitBacklog,
  button,
  classes,
  heading,
  link,
  navigate,
  type Role,
  region,
  rows,
  searchBox,
  textbox,
  visit,
} from "../support/steps";

async function mainUses(page: Page, hands: Hands) {
  const open = (control: Locator) => navigate(page, () => hands.press(control));
  const signIn = async (role: Role) => {
    await visit(page, "/sign-in");
    await open(button(page, role));
  };

  await test.step("support finds order 48113, notes it and asks for a replay", async () => {
    await signIn("triager");
    await awaitBacklog(page, classes.tax);
    await hands.type(searchBox(page), "48113");
    await navigate(page, () => page.keyboard.press("Enter"));
    await expect(heading(page)).toHaveText("48113 Parked");
    await expect(page.getByText(/^Failed 3 times and was parked/)).toBeVisible();

    await hands.type(textbox(page, "Note"), "The customer called");
    await hands.press(button(page, "Add note"));
    await expect(region(page, "History").getByRole("listitem").first()).toContainText("The customer called");
    await page.waitForLoadState();

    await open(link(page, "Replay this message…"));
    await hands.type(textbox(page, "Reason"), "The customer is waiting");
    await hands.tick(page.getByRole("checkbox", { name: "The cause is fixed" }));
    await hands.tick(page.getByRole("checkbox", { name: "The consumer is idempotent" }));
    await open(button(page, "Request replay"));
    await expect(heading(page)).toHaveText("Replay 1: 1 message from orders Awaiting approval");
  });

  await test.step("an engineer sees the cause and approves", async () => {
    await signIn("approver");
    await open(link(page, classes.tax.title));
    await expect(region(page, "Latest error")).toContainText("tax service returned HTTP 503");
    await expect(link(page, "100% have /shipTo/country = US")).toBeVisible();
    await open(button(page, "Restore the tax service"));

    await open(link(page, "Approvals 1"));
    await open(link(page, "Replay 1:"));
    await hands.press(button(page, "Approve and send 1 message"));
    await expect(region(page, "The request")).toContainText(/Approved by\s*approver/);
    await page.waitForLoadState();
  });

  await test.step("an auditor finds that in the trail", async () => {
    await signIn("auditor");
    await open(link(page, "Audit trail"));
    await hands.type(textbox(page, "Replay"), "1");
    await open(button(page, "Filter"));
    await expect(page).toHaveURL(/replay=1/);
    await expect(rows(page)).toContainText([/approver approved/, /triager requested.*The customer is waiting/]);
  });
}

test("the main uses work by keyboard alone", ({ page }) => mainUses(page, keyboard));

test.describe(() => {
  test.use({ viewport: PHONE, hasTouch: true });
  test("the main uses work on a phone", ({ page }) => mainUses(page, finger));
});

test.describe(() => {
  test.use({ javaScriptEnabled: false });
  test("the main uses work without JavaScript", { tag: "@no-script" }, ({ page }) => mainUses(page, pointer));
});
