// The ways in which a person works a control, so that one story can be told with each.

import { expect, type Locator } from "@playwright/test";
import { overflow } from "./layout";

export type Hands = {
  press(control: Locator): Promise<void>;
  tick(box: Locator): Promise<void>;
  type(field: Locator, text: string): Promise<void>;
};

export const pointer: Hands = {
  press: (control) => control.click(),
  tick: (box) => box.check(),
  type: (field, text) => field.fill(text),
};

/** Playwright would scroll sideways to a control, which nobody on a phone should have to. */
export const finger: Hands = {
  ...pointer,
  async press(control) {
    await expect(control).toBeVisible();
    expect(await overflow(control.page()), "pixels too wide").toBe(0);
    await control.tap();
  },
};

const MAX_TABS = 150;

async function tabTo(control: Locator) {
  // Finding it by its role again for each press would take most of the time.
  const target = await control.elementHandle();
  for (let tabs = 0; tabs < MAX_TABS; tabs++) {
    const key = await target?.evaluate((element) => {
      const focused = document.activeElement;
      if (focused === element) return undefined;
      const isPast = focused && element.compareDocumentPosition(focused) & Node.DOCUMENT_POSITION_FOLLOWING;
      return isPast ? "Shift+Tab" : "Tab";
    });
    if (!key) return expect(control).toBeInViewport();
    await control.page().keyboard.press(key);
  }
  throw new Error(`${MAX_TABS} presses of Tab did not reach ${control}`);
}

export const keyboard: Hands = {
  async press(control) {
    await tabTo(control);
    await control.page().keyboard.press("Enter");
  },
  async tick(box) {
    await tabTo(box);
    await box.page().keyboard.press("Space");
  },
  async type(field, text) {
    await tabTo(field);
    await field.page().keyboard.type(text);
  },
};
