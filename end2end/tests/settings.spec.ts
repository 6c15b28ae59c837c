import { expect, type Page } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  awaitBacklog,
  button,
  choose,
  classes,
  createToken,
  follow,
  heading,
  link,
  region,
  row,
  rows,
  textbox,
  unfold,
  visit,
} from "../support/steps";

const DEMO_PASSWORD = "nixie-demo";
const NO_MATCH = "That name and password do not match an active account.";

const checkbox = (page: Page, name: string | RegExp) => page.getByRole("checkbox", { name });

async function fillSignIn(page: Page, name: string, password: string) {
  await visit(page, "/sign-in?next=/settings?tab=account");
  await textbox(page, "Name").fill(name);
  await textbox(page, "Password").fill(password);
}

async function signIn(page: Page, name: string, password: string) {
  await fillSignIn(page, name, password);
  await follow(button(page, "Sign in"));
  await expect(page.getByRole("banner")).toContainText(name);
}

async function expectSignedOut(page: Page) {
  await visit(page, "/");
  await expect(page).toHaveURL("/sign-in");
}

test("an admin adds a person, narrows their roles, resets their password and disables them", async ({
  page: person,
  colleague: admin,
  expectFailedRequest,
}) => {
  const [first, second] = ["a long enough password", "another long password"];
  const expectRefused = async (password: string) => {
    await expectSignedOut(person);
    expectFailedRequest(401);
    await fillSignIn(person, "night-shift", password);
    await button(person, "Sign in").click();
    await expect(person.getByRole("alert")).toContainText(NO_MATCH);
  };
  const listed = row(admin, "night-shift");
  await actAs(admin, "admin");
  await awaitBacklog(admin, classes.refunds);
  await follow(link(admin, "Settings"));

  await test.step("adding", async () => {
    await textbox(admin, "Name").fill("night-shift");
    await textbox(admin, "E-mail address").fill("nights@example.com");
    await textbox(admin, "Password").fill(first);
    await checkbox(admin, /^triager notes/).check();
    await button(admin, "Add this person").click();
    await expect(listed).toContainText(/triager\s*Never/);
    await expect(listed).toContainText("nights@example.com");
    await expect(textbox(admin, "Password")).toHaveValue("");
    await signIn(person, "night-shift", first);
    await expect(region(person, "Roles").getByRole("paragraph")).toHaveText("triager");
  });

  await test.step("a role for one queue holds at once", async () => {
    await follow(link(admin, "night-shift"));
    await checkbox(admin, /^triager notes/).uncheck();
    await unfold(admin, "Roles for single queues");
    await checkbox(admin, "approver for payments").check();
    await follow(button(admin, "Save the roles"));
    await expect(listed.getByRole("cell").nth(1)).toHaveText("approver for payments");
    await visit(person, "/");
    await expect(rows(person)).toContainText([classes.refunds.title]);
    await expect(rows(person).filter({ hasNotText: "payments" })).toHaveCount(0);
    await person.goto("about:blank");
  });

  await test.step("a reset ends their session and their old password", async () => {
    await follow(link(admin, "night-shift"));
    await expect(checkbox(admin, "approver for payments")).toBeChecked();
    await textbox(admin, "New password").fill(second);
    await follow(button(admin, "Reset the password"));
    await expect(admin.getByRole("status")).toHaveText("The password is set, and their sessions have ended.");
    await expectRefused(first);
    await signIn(person, "night-shift", second);
    await person.goto("about:blank");
  });

  await test.step("disabling keeps them out until they are enabled", async () => {
    await follow(link(admin, "People"));
    await listed.getByRole("button", { name: "Disable" }).click();
    await expect(listed).toContainText("Disabled");
    await expectRefused(second);
    await listed.getByRole("button", { name: "Enable" }).click();
    await expect(listed).not.toContainText("Disabled");
    await signIn(person, "night-shift", second);
  });

  await test.step("the admin can neither disable themselves nor change their own roles", async () => {
    await expect(row(admin, /^admin/).getByRole("button", { name: "Disable" })).toBeDisabled();
    await follow(row(admin, /^admin/).getByRole("link"));
    await expect(button(admin, "Save the roles")).toBeDisabled();
    await expect(region(admin, "Roles")).toContainText("Nobody changes their own roles. Ask another admin.");
  });

  await test.step("the one key seals every record, and only an admin sees that", async () => {
    await follow(link(admin, "Keys"));
    await expect(rows(admin)).toHaveText([/^Key 1 Current\s*Public key [0-9a-f]{64}\s*[1-9]/]);
    await expect(region(admin, "Rotation")).toContainText("Every record is under the current key.");
    await follow(link(person, "Keys"));
    await expect(person.getByText("Not for your roles")).toBeVisible();
  });
});

test("a person changes their password, and signs out everywhere", async ({ page, colleague, expectFailedRequest }) => {
  const password = "a long enough password";
  const signInElsewhere = async (password: string) => {
    await signIn(colleague, "triager", password);
    await colleague.goto("about:blank");
  };
  await signInElsewhere(DEMO_PASSWORD);
  await signInElsewhere(DEMO_PASSWORD);
  await actAs(page, "triager");
  await unfold(page, "triager");
  await follow(link(page, "Mail, password and sessions"));
  expect.soft(await rows(page).count(), "one session for each browser, however often it signs in").toBe(2);

  expectFailedRequest(422);
  await textbox(page, "Current password").fill("not the current one");
  await textbox(page, "New password").fill(password);
  await button(page, "Change your password").click();
  await expect(page.getByRole("alert")).toContainText("That is not your current password.");

  await textbox(page, "Current password").fill(DEMO_PASSWORD);
  await follow(button(page, "Change your password"));
  await expect(page.getByRole("status")).toHaveText("Your password is changed, and your other sessions have ended.");
  await expect(rows(page)).toHaveText([/This one/]);
  await expectSignedOut(colleague);

  await signInElsewhere(password);
  await follow(button(page, "Sign out everywhere"));
  await expect(heading(page)).toHaveText("Sign in");
  await expectSignedOut(page);
  await expectSignedOut(colleague);
});

test("a token has the rights and the expiry that it was given, until it is revoked", async ({ page, request }) => {
  const bearing = (token: string) => ({ headers: { authorization: `Bearer ${token}` } });
  const queues = (token: string) => request.get("/api/v1/queues", bearing(token));
  const report = (token: string) => {
    const data = JSON.stringify({ level: "ERROR", messageId: "never-parked", error: { name: "LedgerError" } });
    return request.post("/api/v1/logs", { data, headers: { ...bearing(token).headers, "content-type": "text/plain" } });
  };
  const daysLeft = async (purpose: string) => {
    const expiry = await row(page, purpose).getByRole("cell").nth(1).locator("time").getAttribute("datetime");
    return Math.round((Date.parse(String(expiry)) - Date.now()) / 86_400_000);
  };
  await actAs(page, "triager");
  await follow(link(page, "Settings"));

  const full = await createToken(page, "The nightly script");
  expect(await daysLeft("The nightly script")).toBe(90);
  await expect(row(page, "The nightly script").getByRole("cell").nth(2)).toHaveText("Never");
  expect([(await queues(full)).status(), (await report(full)).status()]).toEqual([200, 200]);

  await choose(page, "Rights", "Only read");
  await choose(page, "Queues", "payments");
  await choose(page, "Expires", "In a week");
  const reader = await createToken(page, "The dashboard");
  await expect(row(page, "The dashboard")).toContainText("viewer for payments");
  expect(await daysLeft("The dashboard")).toBe(7);
  expect(await (await queues(reader)).json()).toMatchObject({ items: [{ name: "payments" }] });
  expect((await report(reader)).status()).toBe(403);

  await choose(page, "Rights", "Only report failures");
  await choose(page, "Queues", "All of yours");
  const reporter = await createToken(page, "The consumer");
  expect([(await queues(reporter)).status(), (await report(reporter)).status()]).toEqual([403, 200]);

  await visit(page, page.url());
  expect(await page.content()).not.toMatch(/nixie_[0-9a-f]{64}/);
  await expect(row(page, "The nightly script").getByRole("cell").nth(2).locator("time")).toBeVisible();
  await row(page, "The nightly script").getByRole("button", { name: "Revoke" }).click();
  await expect(row(page, "The nightly script")).toContainText("Revoked");
  expect([(await queues(full)).status(), (await queues(reader)).status()]).toEqual([401, 200]);
  await visit(page, page.url());
  await expect(rows(page)).toHaveCount(2);
});

test("a new token's secret stays in view through a revocation and a change of theme", async ({ page }) => {
  await actAs(page, "triager");
  await follow(link(page, "Settings"));
  await createToken(page, "The old one");
  const secret = await createToken(page, "Its successor");

  await row(page, "The old one").getByRole("button", { name: "Revoke" }).click();
  await expect(row(page, "The old one")).toContainText("Revoked");
  await expect(page.getByRole("status")).toContainText(secret);

  await unfold(page, "triager");
  await button(page, "Dark").click();
  await expect(page.locator("#app")).toHaveAttribute("data-theme", "dark");
  await expect(page.getByRole("status")).toContainText(secret);
});

test("a change of theme on a page that now leads elsewhere goes there", async ({ page }) => {
  await actAs(page, "triager");
  await follow(link(page, "Settings"));
  // This address redirects, as that of a search does once it finds a single message.
  await page.evaluate(() => history.replaceState(null, "", "/rules"));
  await unfold(page, "triager");
  await follow(button(page, "Dark"));
  await expect(page).toHaveURL("/settings?tab=rules");
  await expect(page.locator("#app")).toHaveAttribute("data-theme", "dark");
});

test("a person gives their address and turns one kind of mail off", async ({ page }) => {
  await actAs(page, "approver");
  await visit(page, "/settings?tab=account");
  await expect(region(page, "Mail")).toContainText("Nixie has no mail server");
  await textbox(page, "E-mail address").fill("on-call@example.com");
  await checkbox(page, "When someone assigns a class to you").uncheck();
  await follow(button(page, "Save the mail settings"));
  await expect(page.getByRole("status")).toHaveText("The mail settings are saved.");
  await expect(textbox(page, "E-mail address")).toHaveValue("on-call@example.com");
  await expect(checkbox(page, "When someone assigns a class to you")).not.toBeChecked();
  await expect(checkbox(page, "When a replay waits for your approval")).toBeChecked();
});
