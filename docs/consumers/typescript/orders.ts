import { randomUUID } from "node:crypto";
import { Client } from "pg";

/** No retry can fix this. */
export class ValidationError extends Error {
  override name = "ValidationError";
}

export async function processOrder(body: string) {
  const orderId = readOrderId(body);
  const lease = [orderId, randomUUID()];
  const db = new Client({ connectionString: process.env.DATABASE_URL, connectionTimeoutMillis: 5000 });
  // Unheard, a dropped connection would end the process. The next query reports it.
  db.on("error", () => {});
  await db.connect();
  try {
    const { rows } = await db.query("SELECT take_lease($1, $2) AS state", lease);
    if (rows[0].state === "done") return;
    if (rows[0].state === "busy") throw new Error("another consumer holds the lease");
    try {
      const taxCents = await fetchTax(orderId);
      const { rows } = await db.query("SELECT write_invoice($1, $2, $3) AS written", [...lease, taxCents]);
      if (!rows[0].written) throw new Error("another consumer took over the lease");
    } catch (error) {
      // The lease expires anyway, so a failure here must not hide the cause.
      await db.query("SELECT release_lease($1, $2)", lease).catch(() => {});
      throw error;
    }
  } finally {
    await db.end();
  }
}

function readOrderId(body: string): string {
  let orderId: unknown;
  try {
    orderId = JSON.parse(body)?.orderId;
  } catch {
    throw new ValidationError("the body is not JSON");
  }
  if (typeof orderId !== "string" || !orderId) throw new ValidationError("missing orderId");
  return orderId;
}

async function fetchTax(orderId: string): Promise<number> {
  const url = `${process.env.TAX_URL}?${new URLSearchParams({ orderId })}`;
  const response = await fetch(url, { signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Error(`the tax service returned HTTP ${response.status}`);
  return Number.parseInt(await response.text(), 10);
}
