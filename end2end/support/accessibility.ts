import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, type Page, test } from "@playwright/test";
import type Axe from "axe-core";
import { overflow, PHONE } from "./layout";

declare const axe: typeof Axe;
const AXE_SOURCE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

// The one rule tagged wcag22aa is off by default.
const EVERY_RULE = { rules: { "target-size": { enabled: true } } };
const COLOUR_RULES = { runOnly: ["color-contrast", "link-in-text-block"] };

/** Loads axe once for each document, and brings back only the violations: both cost more than a run does. */
async function violations(page: Page, rules: Axe.RunOptions) {
  if (await page.evaluate(() => typeof axe === "undefined")) await page.evaluate(AXE_SOURCE);
  return page.evaluate(async (rules) => {
    const { violations } = await axe.run({ ...rules, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`),
    );
  }, rules);
}

/** Checks what the page shows now. The checks are soft, so that one run reports every page. */
export async function inspect(page: Page, name: string) {
  await test.step(name, async () => {
    const desk = page.viewportSize() ?? PHONE;
    expect.soft(await violations(page, EVERY_RULE), `${name}, light`).toEqual([]);

    // A theme changes nothing but colours.
    await page.emulateMedia({ colorScheme: "dark" });
    expect.soft(await violations(page, COLOUR_RULES), `${name}, dark`).toEqual([]);
    await page.emulateMedia({ colorScheme: "light" });

    await page.setViewportSize(PHONE);
    expect.soft(await overflow(page), `${name}, pixels too wide for a phone`).toBe(0);
    await page.setViewportSize(desk);
  });
}
