import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium =
  process.env.CHROMIUM || execFileSync("sh", ["-c", "command -v chromium || true"], { encoding: "utf8" }).trim();
if (!chromium) throw new Error("No chromium is on PATH. Install it, or set CHROMIUM to a browser's path.");

// Each test runs its own Postgres, SQS and debug build beside the browser, often on two slow cores.
export default defineConfig({
  testDir: "tests",
  workers: 1,
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  timeout: 180_000,
  expect: { timeout: 45_000 },
  use: {
    actionTimeout: 45_000,
    viewport: { width: 1360, height: 850 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromium },
  },
});
