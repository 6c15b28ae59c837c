// Stands in for Lambda's runtimes: one event in, log lines and a response out.

import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Message } from "@aws-sdk/client-sqs";
import type { SQSBatchResponse } from "aws-lambda";
import { buildSync } from "esbuild";
import { isolated, program } from "../servers";

const END2END = join(import.meta.dirname, "../..");
export const SOURCES = join(END2END, "../docs/consumers");

/** Each makes a command that takes an event as its argument, and prints the response on its last line. */
export const runtimes = {
  TypeScript(scratch: string) {
    const outfile = join(scratch, "handler.cjs");
    const contents = `import { handler } from "./handler";
      handler(JSON.parse(process.argv[2])).then((response) => console.log(JSON.stringify(response)));`;
    buildSync({
      stdin: { contents, resolveDir: join(SOURCES, "typescript") },
      nodePaths: [join(END2END, "node_modules")],
      bundle: true,
      platform: "node",
      outfile,
    });
    return [process.execPath, outfile];
  },
  Python(scratch: string) {
    const script =
      "import json, sys; from handler import handler; print(json.dumps(handler(json.loads(sys.argv[1]), None)))";
    return [program("NIXIE_PYTHON"), "-X", `pycache_prefix=${scratch}`, "-c", script];
  },
};

export function toRecord(message: Message, eventSourceARN: string) {
  const attributes = Object.entries(message.MessageAttributes ?? {}).map(([name, value]) => [
    name,
    {
      dataType: value.DataType,
      stringValue: value.StringValue,
      binaryValue: value.BinaryValue && Buffer.from(value.BinaryValue).toString("base64"),
      stringListValues: [],
      binaryListValues: [],
    },
  ]);
  return {
    messageId: message.MessageId,
    receiptHandle: message.ReceiptHandle,
    body: message.Body,
    attributes: message.Attributes,
    messageAttributes: Object.fromEntries(attributes),
    eventSourceARN,
  };
}

type LogLine = { message: string; messageId: string; error?: { name: string; message: string; stack: string } };

export async function invoke([command = "", ...args]: string[], env: NodeJS.ProcessEnv, records: object[]) {
  const { stdout } = await promisify(execFile)(command, [...args, JSON.stringify({ Records: records })], {
    env: {
      ...isolated,
      ...env,
      AWS_DEFAULT_REGION: isolated.AWS_REGION,
      AWS_LAMBDA_FUNCTION_VERSION: "7",
      PYTHONPATH: join(SOURCES, "python"),
    },
  });
  const lines = stdout.trimEnd().split("\n");
  const response: SQSBatchResponse = JSON.parse(lines.pop() ?? "");
  return {
    failed: response.batchItemFailures.map((failure) => failure.itemIdentifier),
    log: lines.map((line): LogLine => JSON.parse(line)),
  };
}
