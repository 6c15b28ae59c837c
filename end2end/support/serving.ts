// For tests that run `nixie serve` in place of the demo.

import { randomUUID } from "node:crypto";
import pg from "pg";
import { type Server, serve, startPostgres, startSqs } from "./consumers/servers";
import { test as base } from "./fixtures";

type Services = { sqs: Server; postgres: Server };

export async function createDatabase(postgres: Server) {
  const [name, client] = [randomUUID(), new pg.Client(postgres.url)];
  await client.connect();
  await client.query(`CREATE DATABASE "${name}"`);
  await client.end();
  return postgres.url.replace("/postgres?", `/${name}?`);
}

export const test = base.extend<object, { services: Services }>({
  services: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const sqs = await startSqs();
      try {
        const postgres = await startPostgres();
        await use({ sqs, postgres });
        await postgres.stop();
      } finally {
        await sqs.stop();
      }
    },
    { scope: "worker", timeout: 120_000 },
  ],

  // The config file needs Nixie's address before it listens.
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  baseURL: async ({}, use) => {
    const placeholder = await serve(() => {});
    await placeholder.stop();
    await use(placeholder.url);
  },
});
