import { execFileSync } from "node:child_process";

const executablePath =
  process.env.CHROMIUM || execFileSync("sh", ["-c", "command -v chromium || true"], { encoding: "utf8" }).trim();
if (!executablePath) throw new Error("No chromium is on PATH. Install it, or set CHROMIUM to a browser's path.");

// Not RenderDocument, though it is costly too: without it, the idle callback that hydrates a page may never come.
const COSTLY = [
  // Two hidden pages in every window, which cost more than a test's first page does.
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  // A process that is started in case it is needed.
  "SpareRendererForSitePerProcess",
];

// Chromium reads only the last --disable-features, so Playwright's own list has to be repeated.
const DISABLED_BY_PLAYWRIGHT = [
  "AimEnabled",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  "SuppressFullscreenFromUnfocusedView",
  "ThirdPartyStoragePartitioning",
];

export const launchOptions = {
  executablePath,
  args: ["--disable-gpu", `--disable-features=${[...COSTLY, ...DISABLED_BY_PLAYWRIGHT]}`],
};
