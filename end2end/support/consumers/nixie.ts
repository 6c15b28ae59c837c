import { execFileSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import type { APIRequestContext } from "@playwright/test";
import { isolated, program, startNixie } from "./servers";
import { test as base } from "./shop";

/** A triager's view of a Nixie that takes in the shop's dead letters. */
class Api {
  constructor(private readonly http: APIRequestContext) {}

  async get(path: string) {
    return (await this.http.get(`/api/v1${path}`)).json();
  }

  async upload(log: object[]) {
    const data = log.map((line) => JSON.stringify(line)).join("\n");
    return (await this.http.post("/api/v1/logs", { data, headers: { "content-type": "text/plain" } })).json();
  }
}

export const test = base.extend<{ nixie: Api }>({
  nixie: async ({ shop, services, playwright }, use, info) => {
    const config = info.outputPath("nixie.toml");
    const queue = `{ name = "orders", url = "${shop.dlq.url}", intake = "move" }`;
    writeFileSync(config, `listen = "127.0.0.1:0"\nqueues = [${queue}]`);
    const database = randomUUID();
    await shop.db.query(`CREATE DATABASE "${database}"`);
    const env = {
      ...isolated,
      AWS_ENDPOINT_URL: services.sqs.url,
      DATABASE_URL: services.postgres.url.replace("/postgres?", `/${database}?`),
      NIXIE_CONFIG: config,
      NIXIE_SECRET_KEY: randomBytes(32).toString("base64"),
    };
    const run = (command: string, input = "") =>
      execFileSync(program("NIXIE_BIN"), command.split(" "), { env, input, stdio: "pipe" });
    run("user add support --role triager --password-stdin", `${randomUUID()}\n`);
    const token = run("token create support").toString().trim();

    const server = await startNixie(env);
    const http = await playwright.request.newContext({
      baseURL: server.url,
      extraHTTPHeaders: { authorization: `Bearer ${token}` },
      failOnStatusCode: true,
    });
    await use(new Api(http));
    await http.dispose();
    await server.stop();
  },
});
