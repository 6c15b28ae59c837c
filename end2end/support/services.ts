// An SQS and a Postgres for each worker, which start when a test first needs them, and `nixie serve` on top.

import { execFileSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { test as base } from "@playwright/test";
import pg from "pg";
import { isolated, program, type Server, startNixie, startPostgres, startSqs } from "./servers";

export const PASSWORD = "a long enough password";

// Known before Nixie listens and kept across a restart, so it lies below the ports that the system hands out.
const ADDRESS = `127.0.0.1:${20_000 + (process.pid % 10_000)}`;

async function query(url: string, sql: string) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(sql);
  await client.end();
}

/** An installation with a database of its own. */
class Nixie {
  readonly url = `http://${ADDRESS}`;
  private server?: Server;

  constructor(private readonly env: { DATABASE_URL: string; NIXIE_CONFIG: string }) {}

  /** Starts it, or starts it again on the same database, with this config. */
  async start(config: string) {
    await this.stop();
    writeFileSync(this.env.NIXIE_CONFIG, `listen = "${ADDRESS}"\n${config}`);
    this.server = await startNixie(this.env);
  }

  async stop() {
    await this.server?.stop();
  }

  run(args: string[], input = "") {
    return execFileSync(program("NIXIE_BIN"), args, { env: this.env, input, stdio: "pipe", encoding: "utf8" }).trim();
  }

  addAccount(name: string, ...roles: string[]) {
    this.run(["user", "add", name, ...roles.map((role) => `--role=${role}`), "--password-stdin"], `${PASSWORD}\n`);
  }

  query(sql: string) {
    return query(this.env.DATABASE_URL, sql);
  }
}

function forWorker(start: () => Promise<Server>) {
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  return async ({}, use: (server: Server) => Promise<void>) => {
    const server = await start();
    await use(server);
    await server.stop();
  };
}

export const test = base.extend<{ nixie: Nixie }, { sqs: Server; postgres: Server }>({
  sqs: [forWorker(startSqs), { scope: "worker" }],
  postgres: [forWorker(startPostgres), { scope: "worker" }],

  nixie: async ({ sqs, postgres }, use, info) => {
    const database = randomUUID();
    await query(postgres.url, `CREATE DATABASE "${database}"`);
    const env = {
      ...isolated,
      AWS_ENDPOINT_URL: sqs.url,
      DATABASE_URL: postgres.url.replace("/postgres?", `/${database}?`),
      NIXIE_CONFIG: info.outputPath("nixie.toml"),
      NIXIE_SECRET_KEY: randomBytes(32).toString("base64"),
    };
    const nixie = new Nixie(env);
    await use(nixie);
    await nixie.stop();
  },
});
