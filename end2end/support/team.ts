// Several people on one Nixie, with exactly the dead letters that a test parks and no consumer but the test.

import { expect, type Page } from "@playwright/test";
import { Queue } from "./queue";
import { PASSWORD } from "./services";
import { test as base } from "./serving";
import { button, follow, heading, link, textbox, visit } from "./steps";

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

  team: async ({ sqs, nixie, approvers }, use) => {
    const [source, dlq] = [await new Queue(sqs.url, false).create(), await new Queue(sqs.url, false).create()];
    await nixie.start(`[[queues]]
      name = "orders"
      url = "${dlq.url}"
      source = "${source.url}"
      intake = "move"
      business_keys = ["/orderId"]
      policy = { approvers = ${approvers} }`);
    const known = new Set<Person>();

    await use({
      async signIn(page, name) {
        if (!known.has(name)) nixie.addAccount(name, ...ROLES[name]);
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
      restoreDatabase: () => nixie.query("DELETE FROM processes"),
    });
  },
});

/** Opens the form of a new replay for these orders, by way of a search. */
export async function startFor(page: Page, orders: number[]) {
  await visit(page, `/search?q=${orders.join("+")}`);
  await follow(button(page, "Replay…"));
  await expect(heading(page)).toHaveText(/^Replay \d+ messages? from orders$/);
}
