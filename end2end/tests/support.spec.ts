import { expect, type Page } from "@playwright/test";
import { inspect } from "../support/accessibility";
import { test } from "../support/fixtures";
import {
  actAs,
  addNote,
  anotherTab,
  awaitBacklog,
  button,
  cancelReplay,
  classes,
  follow,
  heading,
  link,
  openClass,
  region,
  search,
  startRequest,
  submitRequest,
  textbox,
  unfold,
} from "../support/steps";

const SECRET = "Her password: hunter2";

async function openOrder(page: Page) {
  await actAs(page, "triager");
  await awaitBacklog(page, classes.tax);
  await search(page, "48113");
  await actAs(page, "support");
  await expect(heading(page)).toHaveText("48113 Parked");
}

test("support reads what the engineer said, asks for one replay and withdraws it", async ({ page }) => {
  await actAs(page, "triager");
  await openClass(page, classes.tax);
  await addNote(page, "The tax service is back at noon");
  await expect(region(page, "Notes and replays").getByRole("listitem")).toContainText("back at noon");
  await unfold(page, "Assign…");
  await button(page, "Assign this class").click();
  await expect(button(page, "Assign this class")).toBeHidden();

  await openOrder(page);
  await expect(page.getByRole("navigation", { name: "Sections" }).getByRole("link")).toHaveText([
    "Look up an order",
    "My requests",
    "Settings",
  ]);
  await expect(region(page, "Who is on it")).toContainText(/triager is assigned to .*back at noon/);
  await expect(link(page, "Edit and replay…")).toBeHidden();
  await inspect(page, "a message, as support");

  await startRequest(page);
  await expect(page.getByRole("main").getByRole("textbox")).toHaveCount(1);
  await inspect(page, "the form for one message");
  await submitRequest(page, "The customer is waiting");
  await follow(link(page, "My requests"));
  await follow(link(page, "Replay 1:"));
  await cancelReplay(page);
});

test("a note that looks secret waits for its writer's word, also through a refresh", async ({ page }) => {
  const history = region(page, "History").getByRole("listitem");
  const question = page.getByRole("alert");
  await openOrder(page);

  await addNote(page, SECRET);
  await expect(question).toContainText("“hunter2” looks like a secret");
  await inspect(page, "the question about a secret");
  await addNote(await anotherTab(page), "Customer forgot password: sent her a link");
  await expect(history.first()).toContainText("Customer forgot password: sent her a link");
  await expect(textbox(page, "Note")).toHaveValue(SECRET);
  await button(page, "Save it masked").click();
  await expect(history.first()).toContainText("Her password: [masked]");
  await expect(question).toBeHidden();
  await expect(textbox(page, "Note")).toHaveValue("");

  await history.first().getByText("Correct…").click();
  await textbox(page, "Corrected text").fill("Her password: overdue");
  await button(page, "Save the correction").click();
  await button(page, "Save it as typed").click();
  await expect(history.first().locator(".prose").first()).toHaveText("Her password: overdue");
});

test.describe(() => {
  test.use({ javaScriptEnabled: false });

  test("the question about a secret works without JavaScript", { tag: "@no-script" }, async ({ page }) => {
    await openOrder(page);
    await textbox(page, "Note").fill(SECRET);
    await follow(button(page, "Add note"));
    await expect(page.getByRole("alert")).toContainText("“hunter2” looks like a secret");
    await expect(textbox(page, "Note")).toHaveValue(SECRET);
    await follow(button(page, "Save it masked"));
    await expect(region(page, "History")).toContainText("Her password: [masked]");
  });
});
