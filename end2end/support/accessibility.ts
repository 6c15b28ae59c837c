import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page, test } from "@playwright/test";
import { overflow, PHONE } from "./layout";

// The legacy mode differs only for frames, of which there are none, and saves a blank page for each run.
const axe = (page: Page) => new AxeBuilder({ page }).setLegacyMode();

async function violations(builder: AxeBuilder) {
  const { violations } = await builder.analyze();
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
}

/** Checks what the page shows now. The checks are soft, so that one run reports every page. */
export async function inspect(page: Page, name: string) {
  await test.step(name, async () => {
    const desk = page.viewportSize() ?? PHONE;
    // The one rule tagged wcag22aa is off by default.
    const everyRule = axe(page).options({ resultTypes: ["violations"], rules: { "target-size": { enabled: true } } });
    expect.soft(await violations(everyRule), `${name}, light`).toEqual([]);

    // A theme changes nothing but colours.
    await page.emulateMedia({ colorScheme: "dark" });
    const colourRules = axe(page).options({
      resultTypes: ["violations"],
      runOnly: ["color-contrast", "link-in-text-block"],
    });
    expect.soft(await violations(colourRules), `${name}, dark`).toEqual([]);
    await page.emulateMedia({ colorScheme: "light" });

    await page.setViewportSize(PHONE);
    expect.soft(await overflow(page), `${name}, pixels too wide for a phone`).toBe(0);
    await page.setViewportSize(desk);
  });
}
