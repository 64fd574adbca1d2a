// Starts Chromium and the Go programs that it looks at.

import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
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
    // Software WebGL draws the same with and without a GPU. To composite the page with it too would be slow.
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic", "--disable-gpu-compositing"],
  });
}

/**
 * Builds a Go program. It goes to the folder named by PROGRAMS, which the test files of one run share, or else to one
 * that is removed on exit.
 * @param {string} path of its package
 */
export function build(path) {
  const program = join(process.env.PROGRAMS ?? temporaryFolder(), `${basename(path)}.exe`);
  if (!existsSync(program)) execFileSync("go", ["build", "-o", program, path], { cwd: ROOT, stdio: "inherit" });
  return program;
}

/** Makes a folder that is removed on exit. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "massdebug-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/**
 * Starts a program, and waits for it to print the address of its panel.
 * @param {string} program
 * @param {string[]} args
 */
export async function start(program, ...args) {
  const child = spawn(program, args, { cwd: ROOT, stdio: ["pipe", "pipe", "inherit"] });
  const exited = new Promise((resolve) => child.on("exit", resolve));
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
    /** Ends the program, even if it is frozen. */
    stop() {
      child.kill("SIGKILL");
      return exited;
    },
    /** @param {NodeJS.Signals} signal */
    signal: (signal) => child.kill(signal),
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
