import { expect } from "@playwright/test";
import { test } from "../support/fixtures";
import {
  actAs,
  addNote,
  awaitBacklog,
  button,
  classes,
  heading,
  link,
  navigate,
  openClass,
  subjects,
  textbox,
  unfold,
  visit,
} from "../support/steps";

test("keys and themes work as chosen, and nothing comes from another host", async ({ page, baseURL }) => {
  const origins = new Set<string>();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  const help = page.getByRole("dialog", { name: "Help" });
  await actAs(page, "triager");
  await awaitBacklog(page, classes.tax);

  await test.step("j and k move, Enter opens and Esc goes back", async () => {
    for (const key of "jj") await page.keyboard.press(key);
    await expect(subjects(page).nth(1)).toBeFocused();
    await page.keyboard.press("k");
    await navigate(page, () => page.keyboard.press("Enter"));
    await expect(heading(page)).toContainText(classes.tax.title);
    await addNote(page, "![A chart](https://example.com/chart.png)");
    await expect(link(page, "A chart")).toBeVisible();
    await navigate(page, () => page.keyboard.press("Escape"));
    await expect(heading(page)).toHaveText("Inbox");
  });

  await test.step("single keys can be turned off", async () => {
    await page.keyboard.press("?");
    await help.getByRole("button", { name: "Turn single keys off" }).click();
    await expect(help.getByRole("button", { name: "Turn single keys on" })).toBeVisible();
    await visit(page, "/");
    for (const key of "j/?") await page.keyboard.press(key);
    await expect(page.locator(":focus")).toHaveCount(0);
    await expect(help).toBeHidden();
  });

  await test.step("a chosen theme overrules the system's, and lasts", async () => {
    const ink = () => heading(page).evaluate((element) => getComputedStyle(element).color);
    const choose = async (theme: string) => {
      await unfold(page, "triager");
      await button(page, theme).click();
    };
    const light = await ink();
    await page.emulateMedia({ colorScheme: "dark" });
    await expect(heading(page)).not.toHaveCSS("color", light);
    const dark = await ink();
    await choose("Light");
    await expect(heading(page)).toHaveCSS("color", light);

    await page.emulateMedia({ colorScheme: "light" });
    await choose("Dark");
    await expect(heading(page)).toHaveCSS("color", dark);
    await visit(page, "/queues");
    await expect(heading(page)).toHaveCSS("color", dark);
  });

  expect([...origins]).toEqual([new URL(`${baseURL}`).origin]);
});

test("what is typed during a slow save stays, and what was saved is cleared", async ({ page }) => {
  const [note, add] = [textbox(page, "Note"), button(page, "Add note")];
  await actAs(page, "triager");
  await openClass(page, classes.tax);
  await page.route("**/forms/note", async (route) => {
    await note.fill("A second thought");
    await route.continue();
  });
  await addNote(page, "A first thought");
  await expect(page.getByRole("paragraph").filter({ hasText: "A first thought" })).toBeVisible();
  await expect(add).not.toHaveAttribute("aria-busy");
  await expect(note).toHaveValue("A second thought");

  await page.unrouteAll();
  await add.click();
  await expect(page.getByRole("paragraph").filter({ hasText: "A second thought" })).toBeVisible();
  await expect(note).toHaveValue("");
});

test("a page goes live in a browser that is never idle", async ({ page }) => {
  await page.addInitScript(() => {
    window.requestIdleCallback = () => 0;
  });
  await page.goto("/sign-in");
  await expect(page.locator("body")).toHaveAttribute("data-live");
});
