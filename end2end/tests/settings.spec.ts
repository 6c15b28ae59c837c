import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import { actAs, button, follow, link, rows, textbox, visit } from "../support/steps";

test("an admin adds a person, who signs in, creates a token and revokes it", async ({ page, request }) => {
  const fillAccount = async () => {
    await textbox(page, "Name").fill("night-shift");
    await textbox(page, "Password").fill("a long enough password");
  };
  await actAs(page, "admin");
  await follow(link(page, "Settings"));
  await fillAccount();
  await page.getByRole("checkbox", { name: "triager" }).check();
  await button(page, "Add this person").click();
  await expect(rows(page).filter({ hasText: "night-shift" })).toContainText("triager");
  await expect(textbox(page, "Password")).toHaveValue("");

  await visit(page, "/sign-in?next=/settings");
  await fillAccount();
  await follow(button(page, "Sign in"));
  await button(page, "Create a token").click();
  const token = await page.getByRole("status").locator("pre").innerText();
  const useToken = async () =>
    (await request.get("/api/v1/queues", { headers: { authorization: `Bearer ${token}` } })).status();
  expect(await useToken()).toBe(200);

  await visit(page, page.url());
  await expect(rows(page)).toHaveCount(1);
  expect(await page.content()).not.toContain(token);
  await button(page, "Revoke").click();
  await expect(page.getByText("You have no tokens")).toBeVisible();
  expect(await useToken()).toBe(401);
});
