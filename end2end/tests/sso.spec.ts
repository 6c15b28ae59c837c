// Single sign-on against a real OpenID provider, which refuses a request without PKCE.

import { expect, type Page } from "@playwright/test";
import { inspect } from "../support/accessibility";
import { PASSWORD } from "../support/services";
import { keys, test } from "../support/sso/company";
import { type IdentityProvider, type Person, startProvider } from "../support/sso/provider";
import {
  button,
  createToken,
  follow,
  heading,
  hydrated,
  link,
  region,
  row,
  rows,
  search,
  subjects,
  textbox,
  visit,
} from "../support/steps";

const agent = { sub: "u-1", preferred_username: "support-agent", email: "support@example.com", groups: ["support"] };
const admin = { sub: "u-2", preferred_username: "platform-admin", groups: ["platform", "compliance"] };

/** Goes to the provider's form, as someone whom it does not know yet, and gives what Nixie asked it for. */
async function begin(page: Page, from = "/sign-in") {
  await page.context().clearCookies({ domain: "localhost" });
  await visit(page, from);
  const asked = page.waitForRequest(/\/auth\?/);
  await link(page, "Sign in with Staff login").click();
  await expect(textbox(page, "Subject")).toBeVisible();
  return new URL((await asked).url()).searchParams;
}

/** Gives the address at which the provider sent the browser back. */
async function finish(page: Page, provider: IdentityProvider, person: Person) {
  provider.people.set(person.sub, person);
  await textbox(page, "Subject").fill(person.sub);
  const callback = page.waitForRequest(/\/sso\/callback/);
  await Promise.all([page.waitForEvent("load"), button(page, "Continue").click()]);
  return new URL((await callback).url());
}

async function attempt(page: Page, provider: IdentityProvider, person: Person) {
  await begin(page);
  await finish(page, provider, person);
}

async function expectAccount(page: Page, name: string, roles: string) {
  await hydrated(page);
  await expect(page.getByRole("banner").locator("summary")).toHaveText(name);
  await expect(page.getByRole("banner").getByText("Roles:")).toHaveText(`Roles: ${roles}`);
}

async function expectSignedOut(page: Page) {
  await visit(page, "/");
  await expect(page).toHaveURL("/sign-in");
}

test("a person signs in by the code flow, lands where they were going, and has their groups' roles each time", async ({
  page,
  colleague: otherBrowser,
  company: { provider, start },
  expectFailedRequest,
}) => {
  await start();

  await test.step("the first sign-in", async () => {
    const asked = await begin(page, "/settings?tab=account&from=a+link");
    expect(Object.fromEntries(asked)).toMatchObject({
      response_type: "code",
      code_challenge_method: "S256",
      state: expect.stringMatching(/^\S{20,}$/),
      nonce: expect.stringMatching(/^\S{20,}$/),
    });
    await finish(page, provider, { ...agent, groups: ["support", "on-call", "book-club"] });
    await expect(page).toHaveURL("/settings?tab=account&from=a+link");
    await expectAccount(page, "support-agent", "triager, approver");
    await expect(region(page, "Password")).toContainText(`You sign in at ${provider.url}, and have no password here.`);
  });

  await test.step("a group that was left takes its role from every session", async () => {
    await attempt(otherBrowser, provider, agent);
    await expectAccount(otherBrowser, "support-agent", "triager");
    await otherBrowser.close();
    await page.reload();
    await expectAccount(page, "support-agent", "triager");
  });

  await test.step("with no mapped group, neither they nor a newcomer get in", async () => {
    for (const sub of [agent.sub, "u-3"]) {
      expectFailedRequest(403);
      await attempt(page, provider, { sub, groups: ["book-club"] });
      await expect(page.getByRole("alert")).toContainText("None of your groups has a role in Nixie.");
      await expectSignedOut(page);
    }
  });

  await test.step("the changes are in the trail, and only the provider makes them", async () => {
    await attempt(page, provider, admin);
    await visit(page, "/audit?actor=system:sso");
    await expect(rows(page)).toContainText([
      /added .*platform-admin as auditor, admin/,
      /gave .*support-agent these roles: no role/,
      /gave .*support-agent these roles: triager/,
      /added .*support-agent as triager, approver/,
    ]);
    await visit(page, "/settings?tab=people");
    await expect(subjects(page)).toHaveText(["platform-admin", "support-agent"]);
    await follow(link(page, "support-agent"));
    await expect(region(page, "Roles")).toContainText(`These come from their groups at ${provider.url}`);
    await expect(button(page, /Save the roles|Reset the password/)).toHaveCount(0);
  });
});

test("a group with roles for one queue sees nothing of another", async ({ page, company, expectFailedRequest }) => {
  await company.start();
  await attempt(page, company.provider, agent);
  const messageWith = async (key: string) => {
    await expect(async () => {
      await visit(page, `/search?q=${key}`);
      expect(page.url()).toContain("/messages/");
    }).toPass();
    return page.url();
  };
  const [payment, contract] = [await messageWith(keys.payments), await messageWith(keys.hr)];

  await attempt(page, company.provider, { sub: "u-3", preferred_username: "lead", groups: ["payments-leads"] });
  await expectAccount(page, "lead", "approver for payments, auditor for payments");
  await expect(rows(page)).toHaveText([/payments/]);
  await expect(link(page, /^hr\b/)).toHaveCount(0);

  await search(page, keys.payments);
  await expect(page).toHaveURL(payment);
  await search(page, keys.hr);
  await expect(page).toHaveURL(/\/search\?/);
  await expect(rows(page)).toHaveCount(0);

  await visit(page, "/audit");
  await expect(page.getByRole("combobox", { name: "Queue" }).getByRole("option")).toHaveText(["All", "payments"]);
  await expect(rows(page)).toHaveText([/set the policy of .*payments/]);

  expectFailedRequest(404);
  await visit(page, contract);
  expect(await page.content()).not.toContain(keys.hr);
});

test("an account belongs to an issuer and a subject, whatever the name or address", async ({
  page,
  nixie,
  company: { provider, start },
}) => {
  nixie.addAccount("local-admin", "admin");
  await start();
  await attempt(page, provider, agent);
  await visit(page, "/settings?tab=tokens");
  await createToken(page, "The nightly report");

  await test.step("a new name and address keep the account", async () => {
    await attempt(page, provider, { ...agent, preferred_username: "renamed", email: "renamed@example.com" });
    await expectAccount(page, "support-agent", "triager");
    await visit(page, "/settings?tab=tokens");
    await expect(row(page, "The nightly report")).toBeVisible();
  });

  await test.step("another subject with the old name and address gets its own", async () => {
    await attempt(page, provider, { ...agent, sub: "u-3", groups: ["on-call"] });
    await expectAccount(page, "support-agent-2", "approver");
    await visit(page, "/settings?tab=tokens");
    await expect(page.getByText("No tokens")).toBeVisible();
  });

  await test.step("so does one with the name of a local account", async () => {
    await attempt(page, provider, { ...agent, sub: "u-4", preferred_username: "local-admin" });
    await expectAccount(page, "local-admin-2", "triager");
  });

  await test.step("so does the same subject from another issuer", async () => {
    const successor = await startProvider(nixie.url, "userinfo");
    try {
      await page.goto("about:blank");
      await start({ issuer: successor.url });
      await attempt(page, successor, agent);
      await expectAccount(page, "support-agent-3", "triager");
    } finally {
      await successor.stop();
    }
  });
});

test("a callback counts once, and only for the sign-in that this browser began", async ({
  page,
  company: { provider, start },
  expectFailedRequest,
}) => {
  const NOT_BEGUN = "This sign-in was not started in this browser, or it took too long. Start again.";
  const expectRefusal = async (words: string) => {
    expectFailedRequest(401);
    await expect(page.getByRole("alert")).toContainText(words);
    await expectSignedOut(page);
  };
  await start();
  await begin(page);
  // A stream that opened during the sign-out would be refused.
  const listening = page.waitForResponse("**/events");
  const used = await finish(page, provider, agent);
  await expectAccount(page, "support-agent", "triager");
  await listening;
  await page.getByRole("banner").locator("summary").click();
  await follow(button(page, "Sign out"));

  await test.step("the same callback again", async () => {
    await page.goto(used.href);
    await expectRefusal(NOT_BEGUN);
  });

  await test.step("the state of another sign-in", async () => {
    await begin(page);
    await page.goto(used.href);
    await expectRefusal(NOT_BEGUN);
  });

  await test.step("the right state with a used code", async () => {
    used.searchParams.set("state", String((await begin(page)).get("state")));
    await page.goto(used.href);
    await expectRefusal("Single sign-on did not work. Try again.");
  });

  await test.step("a sign-in that is cancelled at the provider", async () => {
    await begin(page);
    await button(page, "Cancel").click();
    await expectRefusal("The provider did not sign you in (access_denied).");
  });

  await test.step("a return address on another site is dropped", async () => {
    await begin(page, `/sign-in?${new URLSearchParams({ next: `//${new URL(provider.url).host}/` })}`);
    await finish(page, provider, agent);
    await expect(page).toHaveURL("/");
    await expect(heading(page)).toHaveText("Inbox");
  });
});

test.describe(() => {
  test.use({ claimsIn: "token" });

  test("passwords work beside single sign-on until they are turned off", async ({
    page,
    nixie,
    company: { provider, start },
    expectFailedRequest,
  }) => {
    const fillIn = async (tab: Page) => {
      await visit(tab, "/sign-in");
      await textbox(tab, "Name").fill("local-admin");
      await textbox(tab, "Password").fill(PASSWORD);
    };
    nixie.addAccount("local-admin", "admin");
    await start();
    await fillIn(page);
    await inspect(page, "both ways to sign in");
    await follow(button(page, "Sign in"));
    await expectAccount(page, "local-admin", "admin");

    await fillIn(page);
    await start({ passwords: false });
    expectFailedRequest(403);
    await button(page, "Sign in").click();
    await expect(page.getByRole("alert")).toContainText("Passwords are turned off here. Use single sign-on.");

    await visit(page, "/sign-in");
    await expect(page.getByRole("textbox")).toHaveCount(0);
    await attempt(page, provider, { sub: "u-3", email: "platform@example.com", groups: ["platform"] });
    await expectAccount(page, "platform@example.com", "admin");
  });
});
