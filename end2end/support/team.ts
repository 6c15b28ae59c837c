// Several people on one Nixie, with exactly the dead letters that a test parks and no consumer but the test.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import pg from "pg";
import { Queue } from "./consumers/queue";
import { isolated, program, startNixie } from "./consumers/servers";
import { test as base, createDatabase } from "./serving";
import { button, follow, heading, link, textbox, visit } from "./steps";

const PASSWORD = "a long enough password";
const LEAD = ["triager", "approver"];
const ROLES = {
  lead: LEAD,
  deputy: LEAD,
  approver: ["approver"],
  triager: ["triager"],
  admin: ["admin"],
  owner: ["admin"],
};
type Person = keyof typeof ROLES;

type Team = {
  /** Adds the person's account if it is new. */
  signIn: (page: Page, name: Person) => Promise<void>;
  /** Dead-letters these, and waits until the page shows them parked. */
  park: (page: Page, bodies: string[]) => Promise<void>;
  /** Takes what has been sent to the source queue. */
  consume: () => Promise<string[]>;
  /** Removes the heartbeat of the running Nixie, as putting an older database under it would. */
  restoreDatabase: () => Promise<void>;
};

export const order = (id: number) => JSON.stringify({ orderId: String(id) });
export const range = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

export const test = base.extend<{ approvers: number; team: Team }>({
  approvers: [1, { option: true }],

  team: async ({ services: { sqs, postgres }, browser, baseURL, approvers }, use, info) => {
    const [source, dlq] = [await new Queue(sqs.url, false).create(), await new Queue(sqs.url, false).create()];
    const env = {
      ...isolated,
      AWS_ENDPOINT_URL: sqs.url,
      DATABASE_URL: await createDatabase(postgres),
      NIXIE_CONFIG: info.outputPath("nixie.toml"),
      NIXIE_SECRET_KEY: randomBytes(32).toString("base64"),
    };
    const config = `listen = "${new URL(String(baseURL)).host}"
      [[queues]]
      name = "orders"
      url = "${dlq.url}"
      source = "${source.url}"
      intake = "move"
      business_keys = ["/orderId"]
      policy = { approvers = ${approvers} }`;
    writeFileSync(env.NIXIE_CONFIG, config);
    const nixie = await startNixie(env);
    const known = new Set<Person>();

    await use({
      async signIn(page, name) {
        const args = ["user", "add", name, ...ROLES[name].map((role) => `--role=${role}`), "--password-stdin"];
        if (!known.has(name)) execFileSync(program("NIXIE_BIN"), args, { env, input: `${PASSWORD}\n`, stdio: "pipe" });
        known.add(name);
        const next = page.url() === "about:blank" ? "/" : new URL(page.url()).pathname;
        await visit(page, `/sign-in?${new URLSearchParams({ next })}`);
        await textbox(page, "Name").fill(name);
        await textbox(page, "Password").fill(PASSWORD);
        await follow(button(page, "Sign in"));
        await expect(page.getByRole("banner")).toContainText(name);
      },
      async park(page, bodies) {
        for (const body of bodies) await dlq.send(body);
        await expect(link(page, new RegExp(`orders ${bodies.length}$`))).toBeVisible();
      },
      async consume() {
        const batch = await source.receive();
        for (const message of batch) await source.delete(message);
        return batch.map(({ Body }) => String(Body));
      },
      async restoreDatabase() {
        const client = new pg.Client(env.DATABASE_URL);
        await client.connect();
        await client.query("DELETE FROM processes");
        await client.end();
      },
    });
    // A live page would log that it has lost the server.
    for (const page of browser.contexts().flatMap((context) => context.pages())) await page.goto("about:blank");
    await nixie.stop();
  },
});

/** Opens the form of a new replay for these orders, by way of a search. */
export async function startFor(page: Page, orders: number[]) {
  await visit(page, `/search?q=${orders.join("+")}`);
  await follow(button(page, "Replay…"));
  await expect(heading(page)).toHaveText(/^Replay \d+ messages? from orders$/);
}
