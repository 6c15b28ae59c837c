// For browser tests that run `nixie serve` in place of the demo.

import { test as base } from "./fixtures";

// Pages depend on this, so they close before Nixie stops and never log that they have lost it.
export const test = base.extend({ baseURL: ({ nixie }, use) => use(nixie.url) });
