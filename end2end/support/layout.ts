import type { Page } from "@playwright/test";

export const PHONE = { width: 390, height: 844 };

/** How many pixels the page can be scrolled sideways. */
export const overflow = (page: Page) => page.locator("html").evaluate((html) => html.scrollWidth - html.clientWidth);
