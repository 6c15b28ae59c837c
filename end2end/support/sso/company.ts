import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { Queue } from "../consumers/queue";
import { isolated, program, type Server, startNixie } from "../consumers/servers";
import { test as base, createDatabase } from "../serving";
import { CLIENT, type IdentityProvider, startProvider } from "./provider";

type Company = {
  provider: IdentityProvider;
  /** Starts Nixie, or starts it again on the same database, with these keys in its `[sso]` table. */
  start: (sso?: Record<string, string | boolean>) => Promise<void>;
  addLocalAccount: (name: string, role: string, password: string) => void;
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

  company: async ({ services: { sqs, postgres }, page, baseURL, claimsIn }, use, info) => {
    const queues = await Promise.all(Object.entries(keys).map(([name, key]) => queueTable(sqs, name, key)));
    const env = {
      ...isolated,
      AWS_ENDPOINT_URL: sqs.url,
      DATABASE_URL: await createDatabase(postgres),
      NIXIE_CONFIG: info.outputPath("nixie.toml"),
      NIXIE_SECRET_KEY: randomBytes(32).toString("base64"),
    };
    const provider = await startProvider(String(baseURL), claimsIn);
    const usual = { ...CLIENT, issuer: provider.url, label: "Staff login", scopes: ["profile", "email", "groups"] };
    let nixie: Server | undefined;

    await use({
      provider,
      start: async (sso) => {
        await nixie?.stop();
        const top = [`listen = "${new URL(String(baseURL)).host}"`, `public_url = "${baseURL}"`];
        const table = Object.entries({ ...usual, ...sso }).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
        writeFileSync(env.NIXIE_CONFIG, [...top, ...queues, "[sso]", ...table, GROUPS].join("\n"));
        nixie = await startNixie(env);
      },
      addLocalAccount: (name, role, password) => {
        const args = ["user", "add", name, "--role", role, "--password-stdin"];
        execFileSync(program("NIXIE_BIN"), args, { env, input: `${password}\n`, stdio: "pipe" });
      },
    });
    // A live page would log that it has lost the server.
    await page.goto("about:blank");
    await Promise.all([nixie?.stop(), provider.stop()]);
  },
});
