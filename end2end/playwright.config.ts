import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

// The shell is Chromium without its windows, which cost a third of the browser's time even when headless.
const FIND_CHROMIUM = "command -v chromium-headless-shell || command -v chromium || true";
const chromium = process.env.CHROMIUM || execFileSync("sh", ["-c", FIND_CHROMIUM], { encoding: "utf8" }).trim();
if (!chromium) throw new Error("No chromium is on PATH. Install it, or set CHROMIUM to a browser's path.");

// Each test runs its own Postgres, SQS and debug build beside the browser, often on two slow cores.
export default defineConfig({
  testDir: "tests",
  fullyParallel: true,
  // Enough to keep two cores busy while a test waits for a watch or a retry.
  workers: 3,
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 240_000,
  expect: { timeout: 60_000 },
  use: {
    actionTimeout: 60_000,
    viewport: { width: 1360, height: 850 },
    // Axe would judge a colour that is still changing halfway.
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium, args: ["--disable-gpu"] },
  },
});
