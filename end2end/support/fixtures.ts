import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { type BrowserContext, expect, type Page } from "@playwright/test";
import { program } from "./servers";
import { test as base } from "./services";

type Fixtures = {
  /** Declares that one request of this test is answered with this status, which Chromium logs as an error. */
  expectFailedRequest: (status: number) => void;
  /** A page in a browser of its own, for a second person. */
  colleague: Page;
};

function errorsOf(context: BrowserContext) {
  const errors: string[] = [];
  context.on("weberror", (error) => errors.push(String(error.error())));
  context.on("console", (message) => {
    if (message.type() === "error") errors.push(`${message.text()} at ${message.location().url}`);
  });
  return errors;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  baseURL: async ({}, use) => {
    const demo = spawn(program("NIXIE_BIN"), ["demo", "--port", "0"], {
      env: {
        ...process.env,
        AWS_ACCESS_KEY_ID: "dummy",
        AWS_SECRET_ACCESS_KEY: "dummy",
        AWS_EC2_METADATA_DISABLED: "true",
        AWS_PROFILE: undefined,
        AWS_SESSION_TOKEN: undefined,
      },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const exit = once(demo, "exit");
    try {
      const [line] = await Promise.race([once(createInterface(demo.stdout), "line"), exit]);
      const url = String(line).match(/http:\S+/)?.[0];
      if (!url) throw new Error(`The demo gave no address, only: ${line}`);
      await use(url);
    } finally {
      demo.kill("SIGTERM");
    }
    expect(await exit, "the demo's exit code and signal").toEqual([0, null]);
  },

  colleague: async ({ browser, baseURL }, use) => {
    const context = await browser.newContext({ baseURL });
    const errors = errorsOf(context);
    await use(await context.newPage());
    await context.close();
    expect(errors, "the colleague's console and page errors").toEqual([]);
  },

  expectFailedRequest: [
    async ({ context }, use) => {
      const errors = errorsOf(context);
      const expected: unknown[] = [];
      await use((status) => expected.push(expect.stringContaining(`the server responded with a status of ${status}`)));
      expect(errors, "console and page errors").toEqual(expected);
    },
    { auto: true },
  ],
});
