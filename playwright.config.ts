import { defineConfig } from "@playwright/test";
import { chromiumPath, quietFlags } from "./web/tests/browsers";

const port = Number(process.env.PORT ?? 8097);

export default defineConfig({
  testDir: "web/tests",
  forbidOnly: true,
  workers: 1,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    // The site is served under a sub-path, as many hosts will serve it.
    baseURL: `http://localhost:${port}/${process.env.SITE_PATH ?? "dist"}/`,
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: { executablePath: chromiumPath, args: quietFlags },
  },
  webServer: {
    command: `npx sirv "${process.env.SITE_ROOT ?? "."}" --dev --quiet --host localhost --port ${port}`,
    port,
  },
});
