import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "./free-port.ts";

const MODEL = "smollm2";
const START_TIMEOUT_MS = 60_000;
const STOP_TIMEOUT_MS = 5_000;

export interface RealModel {
  /** The server's origin, without `/v1`. */
  url: string;
  model: string;
  stop(): Promise<void>;
}

/** Starts the model that scripts/install-model.sh installed, on a free loopback port. */
export async function startRealModel(): Promise<RealModel> {
  const cache = resolve(process.env.FAILLOUD_TEST_CACHE || join(homedir(), ".cache", "failloud-test"));
  const binary = join(cache, "ollama", "bin", "ollama");
  // The installer copies the Modelfile last, so the copy marks a finished installation.
  if (!existsSync(binary) || !existsSync(join(cache, "Modelfile"))) {
    throw new Error(`The test model is not installed in ${cache}. Run scripts/install-model.sh.`);
  }

  const url = `http://127.0.0.1:${await freePort()}`;
  const child = spawn(binary, ["serve"], {
    stdio: ["ignore", "ignore", "pipe"],
    env: {
      ...process.env,
      HOME: join(cache, "home"),
      OLLAMA_HOST: url,
      OLLAMA_MODELS: join(cache, "models"),
      OLLAMA_NO_CLOUD: "1",
      OLLAMA_KEEP_ALIVE: "-1",
      // Several servers may share the store, so none of them tidies it.
      OLLAMA_NOPRUNE: "1",
    },
  });

  let log = "";
  let ended = false;
  const keep = (text: string) => {
    log = (log + text).slice(-2000);
  };
  child.stderr.setEncoding("utf8").on("data", keep);
  child.on("error", (error) => keep(error.message));
  const closed = new Promise<void>((done) => {
    child.once("close", () => {
      ended = true;
      done();
    });
  });
  const terminate = () => child.kill();
  process.once("exit", terminate);

  async function stop(): Promise<void> {
    process.off("exit", terminate);
    terminate();
    const force = setTimeout(() => {
      child.kill("SIGKILL");
      child.stderr.destroy();
    }, STOP_TIMEOUT_MS);
    await closed;
    clearTimeout(force);
  }

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await answers(url))) {
    if (ended || Date.now() > deadline) {
      await stop();
      throw new Error(`Ollama did not start at ${url}. Delete ${cache} and run scripts/install-model.sh.\n${log}`);
    }
    await sleep(100);
  }
  return { url, model: MODEL, stop };
}

async function answers(url: string): Promise<boolean> {
  try {
    const response = await fetch(`${url}/v1/models`, { signal: AbortSignal.timeout(5_000) });
    await response.arrayBuffer();
    return response.ok;
  } catch {
    return false;
  }
}
