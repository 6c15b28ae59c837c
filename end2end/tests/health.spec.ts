import { expect } from "@playwright/test";
import { inspect } from "../support/accessibility";
import { test } from "../support/fixtures";
import { PHONE } from "../support/layout";
import { actAs, awaitBacklog, button, classes, follow, heading, link, region, rows } from "../support/steps";

test("the Queues page finds the badly set queue, worst loss first, with its fixes", async ({ page }) => {
  await actAs(page, "viewer");
  await follow(link(page, "Queues"));
  await expect(page.getByRole("status").first()).toContainText("Checked");
  await expect(rows(page).first()).toContainText(/enrolments-dlq.*No owner.*Can lose messages.*5 findings/);
  const orders = rows(page).filter({ has: page.getByRole("link", { name: "orders", exact: true }) });
  await expect(orders).toContainText(/Being watched.*No findings/);
  await inspect(page, "the pairs");

  await page.setViewportSize(PHONE);
  await expect(rows(page).first().getByText("No owner")).toBeInViewport();
  await expect(rows(page).first().getByText("5 findings")).toBeInViewport();
  await follow(link(page, "enrolments-dlq"));
  const losses = region(page, "Can lose messages");
  await expect(losses).toContainText("It keeps messages for 4 days, and its source enrolments for 14 days.");
  await expect(page.locator(".findings .tag")).toHaveText([
    "dlq-retention",
    "max-receive-count",
    "no-alarm",
    "no-alarm",
    "no-owner",
  ]);

  await losses.getByText("How to fix it").click();
  await expect(losses.locator("pre")).toHaveText([/^aws sqs set-queue-attributes/, /retention_seconds = 1209600/]);
  await inspect(page, "the findings");
});

test("an alert reaches its route and links to its page, and only an admin sends a test", async ({ page }) => {
  await actAs(page, "triager");
  await awaitBacklog(page, classes.tax);
  await follow(link(page, "Alerts"));
  const first = rows(page).filter({ hasText: "emails: " }).first();
  await expect(first).toContainText("Reached shop-chat");
  await expect(button(page, "Send a test")).toBeDisabled();

  await actAs(page, "admin");
  await button(page, "Send a test").click();
  await expect(rows(page).filter({ hasText: "This is a test" })).toContainText("Reached shop-chat");
  await inspect(page, "the alerts");
  await follow(first.getByRole("link"));
  await expect(heading(page)).not.toHaveText("Alerts");
  await expect(page.getByRole("main")).toContainText("emails");
});
