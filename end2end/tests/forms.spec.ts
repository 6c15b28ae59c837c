// Where Nixie cannot tell what the consumer first received, the requester chooses and the approver sees that.

import { expect, type Page } from "@playwright/test";
import { inspect } from "../support/accessibility";
import { button, region, submitRequest, visit } from "../support/steps";
import { test } from "../support/team";

const INNER = '{"orderId":7,"password":"hunter2"}';
const WHOLE = `{"type":"payment.failed","error":{"message":"card declined"},"data":${INNER}}`;
const whole = (page: Page) => page.getByRole("group", { name: "The whole message" });
const inner = (page: Page) => page.getByRole("group", { name: "The part inside it" });

for (const [name, form, sent] of [
  ["the whole message", whole, WHOLE],
  ["the part inside", inner, INNER],
] as const) {
  test(`a requester who is shown both forms sends ${name}`, async ({ page, colleague, team }) => {
    await team.signIn(page, "triager");
    await team.signIn(colleague, "approver");
    await team.park(page, [WHOLE]);
    await visit(page, "/replays/new?queue=orders");
    await expect(whole(page)).toContainText("card declined");
    await expect(inner(page)).toContainText('"password": "[masked]"');
    await expect(inner(page)).not.toContainText("card declined");
    await expect(page.getByRole("radio", { checked: true })).toHaveCount(0);
    await expect(page.getByRole("main")).not.toContainText(/first received|hunter2/);
    await expect(region(page, "What will happen")).toContainText("Not chosen yet");
    await inspect(page, "the choice of a form");

    await form(page).getByRole("radio").check();
    await expect(region(page, "What will happen")).toContainText(`The requester chose ${name}.`);
    await submitRequest(page, "Cards work again");

    await visit(colleague, page.url());
    await expect(region(colleague, "The plan")).toContainText(`The requester chose ${name}.`);
    await expect(form(colleague).getByRole("heading")).toContainText(": chosen");
    await expect(whole(colleague)).toContainText("card declined");
    await expect(colleague.getByRole("main")).not.toContainText(/first received|hunter2/);
    await button(colleague, "Approve and send").click();
    await expect.poll(team.consume).toEqual([sent]);
  });
}
