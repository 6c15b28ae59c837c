import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { isolated, program, startSqs } from "../support/servers";

type Finding = Record<"check" | "queue" | "severity" | "message" | "fix" | "terraform", string>;

type Account = {
  /** Runs a shell line in which `aws` is the real CLI, and gives its output. */
  shell: (line: string) => string;
  doctor: () => { status: number | null; findings: Finding[] };
};

const test = base.extend<{ account: Account }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  account: async ({}, use, info) => {
    const [nixie, cli] = [program("NIXIE_BIN"), join(dirname(program("NIXIE_PYTHON")), "aws")];
    const emulator = await startSqs();
    // The CLI can ignore AWS_ENDPOINT_URL and call the real AWS, so the only one on PATH always has the flag.
    const wrapper = info.outputPath("aws");
    writeFileSync(wrapper, `#!/bin/sh\nexec '${cli}' --endpoint-url ${emulator.url} "$@"\n`, { mode: 0o755 });
    const env = { ...isolated, PATH: dirname(wrapper), AWS_ENDPOINT_URL: emulator.url };
    const options = { env, encoding: "utf8", timeout: 60_000 } as const;

    await use({
      shell: (line) => execFileSync("/bin/sh", ["-c", line], options).trim(),
      doctor: () => {
        const { status, stdout, stderr } = spawnSync(nixie, ["doctor", "--json"], options);
        expect(stdout, `doctor's report, beside: ${stderr}`).not.toBe("");
        return { status, findings: JSON.parse(stdout).findings };
      },
    });
    await emulator.stop();
  },
});

const DAY = 24 * 60 * 60;

test("doctor names an enrolment platform's mistakes, worst first, and its own fixes mend them", ({ account }) => {
  const sqs = (command: string) => account.shell(`aws sqs ${command} --region ${isolated.AWS_REGION} --output text`);
  const create = (name: string, attributes: object) =>
    sqs(`create-queue --queue-name ${name} --attributes '${JSON.stringify(attributes)}'`);
  const read = (url: string, name: string) =>
    sqs(`get-queue-attributes --queue-url ${url} --attribute-names ${name} --query Attributes.${name}`);

  const dlq = create("enrolments-dlq", { MessageRetentionPeriod: `${4 * DAY}` });
  const source = create("enrolments", {
    MessageRetentionPeriod: `${14 * DAY}`,
    RedrivePolicy: JSON.stringify({ deadLetterTargetArn: read(dlq, "QueueArn"), maxReceiveCount: 1 }),
  });

  const { status, findings } = account.doctor();
  expect(findings.map(({ severity, check, queue }) => [severity, check, queue])).toEqual([
    ["loss", "dlq-retention", "enrolments-dlq"],
    ["disruption", "max-receive-count", "enrolments"],
    ["silence", "no-alarm", "enrolments"],
    ["silence", "no-alarm", "enrolments-dlq"],
    ["silence", "no-owner", "enrolments-dlq"],
  ]);
  expect(status).toBe(1);

  for (const { fix } of findings) {
    expect(fix).toMatch(/^aws .*--region .*$/);
    account.shell(fix);
  }

  expect(account.doctor()).toEqual({ status: 0, findings: [] });
  // Shortening the source would satisfy the check too, and delete live messages.
  expect(read(source, "MessageRetentionPeriod")).toBe(`${14 * DAY}`);
});
