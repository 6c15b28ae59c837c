import type { APIRequestContext } from "@playwright/test";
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

export const test = base.extend<{ api: Api }>({
  api: async ({ shop, nixie, playwright }, use) => {
    await nixie.start(`queues = [{ name = "orders", url = "${shop.dlq.url}", intake = "move" }]`);
    nixie.addAccount("support", "triager");
    const token = nixie.run(["token", "create", "support"]);
    const http = await playwright.request.newContext({
      baseURL: nixie.url,
      extraHTTPHeaders: { authorization: `Bearer ${token}` },
      failOnStatusCode: true,
    });
    await use(new Api(http));
    await http.dispose();
  },
});
