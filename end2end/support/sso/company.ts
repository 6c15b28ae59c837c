import { Queue } from "../queue";
import type { Server } from "../servers";
import { test as base } from "../serving";
import { CLIENT, type IdentityProvider, startProvider } from "./provider";

type Company = {
  provider: IdentityProvider;
  /** Starts Nixie, or starts it again on the same database, with these keys in its `[sso]` table. */
  start: (sso?: Record<string, string | boolean>) => Promise<void>;
};

/** The business key of the one dead letter in each queue. */
export const keys = { payments: "payment-7001", hr: "contract-9002" };

const GROUPS = `[sso.groups]
support = ["triager"]
on-call = ["approver"]
compliance = ["auditor"]
platform = ["admin"]
payments-leads = ["approver:payments", "auditor:payments"]`;

async function queueTable(sqs: Server, name: string, key: string) {
  const dlq = await new Queue(sqs.url, false).create();
  await dlq.send(JSON.stringify({ id: key }));
  return `[[queues]]\nname = "${name}"\nurl = "${dlq.url}"\nintake = "move"\nbusiness_keys = ["/id"]`;
}

/** The demo has no single sign-on, so these tests run `nixie serve`. */
export const test = base.extend<{ claimsIn: "token" | "userinfo"; company: Company }>({
  claimsIn: ["userinfo", { option: true }],

  company: async ({ sqs, nixie, claimsIn }, use) => {
    const queues = await Promise.all(Object.entries(keys).map(([name, key]) => queueTable(sqs, name, key)));
    const provider = await startProvider(nixie.url, claimsIn);
    const usual = { ...CLIENT, issuer: provider.url, label: "Staff login", scopes: ["profile", "email", "groups"] };

    await use({
      provider,
      start: (sso) => {
        const table = Object.entries({ ...usual, ...sso }).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
        return nixie.start([`public_url = "${nixie.url}"`, ...queues, "[sso]", ...table, GROUPS].join("\n"));
      },
    });
    await provider.stop();
  },
});
