// Starts Chromium and the Go programs that it looks at.

import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export function launchChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, "chromium"));
  const executablePath = process.env.CHROMIUM || onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("chromium is not on PATH; install it, or name it in CHROMIUM");
  return chromium.launch({
    executablePath,
    // Software WebGL draws the same with and without a GPU.
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
  });
}

/**
 * Builds a Go program into a folder that is removed on exit.
 * @param {string} path of its package
 */
export function build(path) {
  const directory = mkdtempSync(join(tmpdir(), "massdebug-"));
  process.on("exit", () => rmSync(directory, { recursive: true, force: true }));
  const program = join(directory, "program.exe");
  execFileSync("go", ["build", "-o", program, path], { cwd: ROOT, stdio: "inherit" });
  return program;
}

/**
 * Starts a program, and waits for it to print the address of its panel.
 * @param {string} program
 * @param {string[]} args
 */
export async function start(program, ...args) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const nextLine = async () => {
    const { value, done } = await lines.next();
    if (done) throw new Error(`${program} has ended`);
    return value;
  };
  let url;
  while (!url) url = /http:\/\/\S+/.exec(await nextLine())?.[0];
  return {
    url,
    stop: () => child.kill(),
    /**
     * Gives the test host an order, and returns what it printed.
     * @param {string} order
     */
    async order(order) {
      child.stdin.write(`${order}\n`);
      let printed = "";
      for (let line = await nextLine(); line !== "ok"; line = await nextLine()) printed += line;
      return printed;
    },
  };
}
