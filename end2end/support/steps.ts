import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page, test } from "@playwright/test";

export type Role = "viewer" | "support" | "triager" | "approver" | "auditor" | "admin";
type ErrorClass = { title: string; backlog: number };

/** Error classes of the demo's shop, and how many messages each starts with. More trickle in. */
export const classes = {
  tax: { title: "TaxServiceError", backlog: 120 },
  guests: { title: "missing customerId", backlog: 40 },
  truncated: { title: "DeserializationError", backlog: 6 },
  refunds: { title: "refund.requested", backlog: 36 },
  shipping: { title: "trackingUrl", backlog: 52 },
} satisfies Record<string, ErrorClass>;

export const link = (page: Page, name: string | RegExp) => page.getByRole("link", { name });
export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name });
export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const textbox = (page: Page, name: string) => page.getByRole("textbox", { name });
export const heading = (page: Page) => page.getByRole("heading", { level: 1 });
export const rows = (page: Page) => page.getByRole("row").filter({ has: page.getByRole("cell") });
export const row = (page: Page, hasText: string | RegExp) => rows(page).filter({ hasText });
/** The link that opens each row. */
export const subjects = (page: Page) => rows(page).locator(".subject");
export const searchBox = (page: Page) => page.getByRole("combobox", { name: "Search messages" });
export const stages = (page: Page) => page.getByRole("list", { name: "Stages" }).getByRole("listitem");

const runsScripts = () => !test.info().tags.includes("@no-script");

/** Waits for the wasm to take over, so that the next step tests the live page and not the plain form. */
export async function hydrated(page: Page) {
  if (!runsScripts()) return;
  await page.waitForFunction(() => document.querySelector("body[data-live]") !== null);
}

export async function visit(page: Page, path: string) {
  await page.goto(path);
  await hydrated(page);
}

/** Does something that loads another page, and waits until that one is live. */
export async function navigate(page: Page, action: () => Promise<void>) {
  await Promise.all([page.waitForEvent("load"), action()]);
  await hydrated(page);
}

export const follow = (control: Locator) => navigate(control.page(), () => control.click());

/** Opens the same page in a second tab of the same browser. */
export async function anotherTab(page: Page) {
  const tab = await page.context().newPage();
  await visit(tab, page.url());
  return tab;
}

/** Presses the summary of each menu or fold. */
export async function unfold(page: Page, ...summaries: string[]) {
  for (const hasText of summaries) await page.locator("summary", { hasText }).click();
}

/** Gives the path of the file that a control downloads. */
export async function save(control: Locator) {
  const [file] = await Promise.all([control.page().waitForEvent("download"), control.click()]);
  return file.path();
}

export const download = async (control: Locator) => readFile(await save(control), "utf8");

export async function choose(page: Page, name: string, label: string) {
  await page.getByRole("combobox", { name }).selectOption({ label });
}

/** Creates a token from the form as it is filled in, and gives its secret. */
export async function createToken(page: Page, purpose: string) {
  await textbox(page, "What it is for").fill(purpose);
  await button(page, "Create a token").click();
  await expect(row(page, purpose)).toBeVisible();
  return page.getByRole("status").locator("pre").innerText();
}

/**
 * Signs in as the demo's buttons do, and returns to the current page if there is one. It leaves that page first, because
 * a refresh that it sends during the switch is answered by clearing the new session's cookie.
 */
export async function actAs(page: Page, role: Role) {
  const { pathname, search } = new URL(page.url());
  const next = page.url() === "about:blank" ? "/" : pathname + search;
  await page.goto("about:blank");
  await page.request.post("/demo/sign-in", { form: { role, next }, maxRedirects: 0 });
  await visit(page, next);
  await expect(page.getByRole("banner")).toContainText(role);
}

/** Presses a remedy or a breakage in the demo's banner, which then offers the opposite. */
export async function switchShop(page: Page, words: string) {
  const banner = region(page, "Demo controls");
  await follow(banner.getByRole("button", { name: words }));
  await expect(banner.getByRole("button", { name: words })).toBeHidden();
  await expect(banner).toBeVisible();
}

/** Waits on the inbox until the whole backlog of a class is parked. */
export async function awaitBacklog(page: Page, { title, backlog }: ErrorClass) {
  const parked = rows(page).filter({ hasText: title }).getByRole("cell").nth(1);
  const { pathname, search } = new URL(page.url());
  if (pathname + search !== "/") await visit(page, "/");
  // No row is added under the pointer.
  await page.mouse.move(0, 0);
  const hasArrived = async () => Number((await parked.allTextContents())[0]) >= backlog;
  await expect
    .poll(async () => {
      if (!runsScripts() && !(await hasArrived())) await page.reload();
      return hasArrived();
    }, `${backlog} messages of ${title} are parked`)
    .toBe(true);
}

export async function openClass(page: Page, errorClass: ErrorClass) {
  await awaitBacklog(page, errorClass);
  await follow(link(page, errorClass.title));
  await expect(heading(page)).toContainText(errorClass.title);
}

/** The count on the "Parked" tab of a list of messages. */
export async function parked(page: Page) {
  return Number(
    await link(page, /^Parked \d+$/)
      .locator(".count")
      .innerText(),
  );
}

export async function tick(page: Page, ...positions: number[]) {
  for (const position of positions) await rows(page).nth(position).getByRole("checkbox").check();
}

export async function mergeInto(page: Page, { title }: ErrorClass) {
  await unfold(page, "Merge…");
  const into = page.getByRole("combobox", { name: "Into" });
  await into.selectOption({ label: await into.locator("option", { hasText: title }).innerText() });
  await follow(button(page, "Merge this class"));
  await expect(heading(page)).toContainText(title);
}

export async function search(page: Page, words: string) {
  await searchBox(page).fill(words);
  await navigate(page, () => searchBox(page).press("Enter"));
}

export async function addNote(page: Page, text: string) {
  await page.getByRole("textbox", { name: "Note" }).fill(text);
  await button(page, "Add note").click();
}

export async function startRequest(page: Page) {
  await follow(link(page, /^Replay .+…$/));
  await expect(region(page, "What will happen")).toBeVisible();
}

/** Fills in the form's "Stages and pace". Unless told otherwise, the watch is short and there is one stage. */
export async function setPace(page: Page, { stages = "", watchSeconds = 2 } = {}) {
  await page.getByText("Stages and pace").click();
  await textbox(page, "Stages before the rest").fill(stages);
  await textbox(page, "Seconds to watch each stage").fill(String(watchSeconds));
}

export async function submitRequest(page: Page, reason: string) {
  await page.getByRole("textbox", { name: "Reason" }).fill(reason);
  await page.getByRole("checkbox", { name: "The cause is fixed" }).check();
  await page.getByRole("checkbox", { name: "The consumer is idempotent" }).check();
  await follow(button(page, "Request replay"));
  await expect(heading(page)).toContainText("Awaiting approval");
  await expect(page).toHaveURL(/\/replays\/\d+$/);
}

/** Goes from the page of a class or a message to that of its pending replay. */
export async function requestReplay(page: Page, reason: string) {
  await startRequest(page);
  await submitRequest(page, reason);
}

export async function approve(page: Page) {
  await actAs(page, "approver");
  await button(page, /^Approve and (send|rehearse)/).click();
  await expect(region(page, "The request")).toContainText(/Approved by\s*approver/);
}

export async function cancelReplay(page: Page) {
  await unfold(page, "Cancel…");
  await button(page, "Cancel replay").click();
  await expect(heading(page)).toContainText("Cancelled");
}

/** Goes from the form of a new replay to the one for keys that are already applied. */
export async function openKeyForm(page: Page) {
  await follow(button(page, "Did some of these take effect already?"));
  await expect(heading(page)).toHaveText("Which already took effect?");
}
