import { execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export type Server = { url: string; stop: () => Promise<void> };

/** Children get this in place of the caller's environment, so that none can find a real AWS account. */
export const isolated = {
  PATH: process.env.PATH,
  AWS_REGION: "us-east-1",
  AWS_ACCESS_KEY_ID: "dummy",
  AWS_SECRET_ACCESS_KEY: "dummy",
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_CONFIG_FILE: "/dev/null",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
};

export function program(variable: "NIXIE_BIN" | "NIXIE_PYTHON"): string {
  const path = process.env[variable];
  if (!path) throw new Error(`Set ${variable}, or run ./dev browser.`);
  return path;
}

/** Waits until the program's output matches `ready`, and gives the match. */
async function start(command: string, args: string[], options: SpawnOptions, ready: RegExp) {
  const child = spawn(command, args, { env: isolated, ...options, stdio: ["ignore", "pipe", "pipe"] });
  const exit = once(child, "exit");
  let output = "";
  const found = await new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer) => {
      output += chunk;
      const match = output.match(ready);
      if (match) resolve(match[0]);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    exit.then(() => reject(new Error(`${command} ended before it was ready:\n${output}`)), reject);
  });
  const stop = async () => {
    child.kill("SIGINT");
    await exit;
  };
  return { found, stop };
}

const ADDRESS = /(?<=(?:Running on|listening).*)127\.0\.0\.1:\d+(?=\D)/;

/** MiniStack, because the demo's emulator never puts two messages of one FIFO group in a batch. */
export async function startSqs(): Promise<Server> {
  const args = ["-m", "hypercorn", "ministack.app:app", "--workers", "0", "--bind", "127.0.0.1:0"];
  // By default it opens more ports, on every interface, and removes Docker containers.
  const env = { ...isolated, IOT_MTLS_ENABLED: "0", SFTP_ENABLED: "0", DOCKER_HOST: "unix:///nonexistent" };
  const { found, stop } = await start(program("NIXIE_PYTHON"), args, { env }, ADDRESS);
  return { url: `http://${found}`, stop };
}

export async function startPostgres(): Promise<Server> {
  const dir = mkdtempSync(join(tmpdir(), "nixie-end2end-"));
  const options: SpawnOptions = { cwd: dir, env: isolated };
  // Postgres refuses to run as root.
  if (process.getuid?.() === 0) {
    const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"]));
    [options.uid, options.gid] = [id("-u"), id("-g")];
    chownSync(dir, options.uid, options.gid);
  }
  execFileSync("initdb", ["--no-sync", "-U", "shop", "-A", "trust", "-E", "UTF8", "data"], options);
  const server = await start("postgres", ["-D", "data", "-F", "-k", dir, "-h", ""], options, /ready to accept/);
  const stop = async () => {
    await server.stop();
    rmSync(dir, { recursive: true });
  };
  return { url: `postgres://shop@localhost/postgres?host=${dir}`, stop };
}

export async function startNixie(env: NodeJS.ProcessEnv): Promise<Server> {
  const { found, stop } = await start(program("NIXIE_BIN"), ["serve"], { env }, ADDRESS);
  return { url: `http://${found}`, stop };
}

export async function serve(listener: RequestListener, host = "127.0.0.1"): Promise<Server> {
  const server = createServer(listener).listen(0, host);
  await once(server, "listening");
  const stop = async () => {
    server.close().closeAllConnections();
    await once(server, "close");
  };
  return { url: `http://${host}:${(server.address() as AddressInfo).port}`, stop };
}
