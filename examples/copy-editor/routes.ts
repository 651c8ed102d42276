import { readFile } from "node:fs/promises";
import type { Change, Changes, Target } from "failloud/changes";
import { Refusal, type Reply, redirect } from "./http.ts";
import { changePage } from "./views/change.ts";
import { homePage } from "./views/home.ts";
import type { Visit } from "./views/layout.ts";

export interface Editor {
  site: Target;
  changes: Changes;
  modelName: string;
}

const CHANGE = /^\/changes\/([\w-]+)(?:\/(\w+))?$/;

export async function get({ site, changes }: Editor, path: string, visit: Visit): Promise<Reply> {
  if (path === "/") return { body: homePage(await changes.list(), visit) };
  if (path === "/style.css") {
    return { headers: { "content-type": "text/css" }, body: await readFile(new URL("style.css", import.meta.url)) };
  }
  if (path.startsWith("/site/")) {
    const name = (await site.list()).find((each) => path === `/site/${encodeURI(each)}`);
    if (!name) throw new Refusal(404, "The site has no such page.");
    // The sandbox keeps a page of the site away from the editor's forms.
    return { headers: { "content-security-policy": "sandbox" }, body: await site.read(name) };
  }
  // The receipt in it comes from reading the pages again, so it is true however the visitor got here.
  const change = await changeAt(changes, path);
  const wasTooLate = path.endsWith("/late") && change.status === "decided" && change.receipt.status !== "rejected";
  const body = changePage(change, visit, { wasTooLate });
  return { headers: change.status === "proposing" ? { refresh: "1" } : {}, body };
}

export async function post({ changes }: Editor, path: string, form: URLSearchParams): Promise<Reply> {
  if (path === "/changes") {
    const instruction = form.get("instruction")?.trim();
    if (!instruction) throw new Refusal(400, "Say what should change.");
    // The same form with the same words is the same change. It returns at once, and the model works in the background.
    return show(await changes.request({ instruction, key: `${form.get("key")} ${instruction}` }));
  }
  const change = await changeAt(changes, path);
  switch (CHANGE.exec(path)?.[2]) {
    case "approve": {
      const { status, message } = await changes.approve(change.id, form.get("digest") ?? "");
      if (status === "rejected") throw new Refusal(409, message);
      return show(change);
    }
    case "reject": {
      const { status } = await changes.reject(change.id);
      return status === "rejected" ? show(change) : redirect(`/changes/${change.id}/late`);
    }
    case "undo":
      return show(await changes.undo(change.id));
    default:
      throw new Refusal(404, "There is no such page.");
  }
}

async function changeAt(changes: Changes, path: string): Promise<Change> {
  const id = CHANGE.exec(path)?.[1];
  const change = id && (await changes.get(id));
  if (!change) throw new Refusal(404, "There is no such page.");
  return change;
}

function show({ id }: Change): Reply {
  return redirect(`/changes/${id}`);
}
