import { argumentsFor, callersOf, callsRunBy, reachOf, runBy } from "../facts/calls.ts";
import { ingredientsOf } from "../facts/flow.ts";
import { clientOf, type HttpClient, urlOf } from "../facts/http.ts";
import { explore } from "../facts/memoize.ts";
import { leadsToModel } from "../facts/models.ts";
import { isOff, option, optionsOf, optionValues, qualifiedName, setupOf } from "../facts/options.ts";
import { toolFunctionsOf } from "../facts/tools.ts";
import { classesOf, memberOf, resultsOf, valuesOf } from "../facts/values.ts";
import { ancestors, argumentsOf, every, isCall, isTested, keyOf, type Node, receiverOf } from "../syntax/tree.ts";
import type { CodeRule, Match } from "./code-rule.ts";

const FOLLOWS =
  /^(allow_redirects|follow_redirects|followRedirect|follow_location|CURLOPT_FOLLOWLOCATION|max_?redirect(ion)?s|CURLOPT_MAXREDIRS|redirection|redirect)$/i;
/** With one of these, the client may check each hop or each connection itself. */
const HOOKS =
  /^(beforeRedirect|on_redirect|event_hooks|hooks|dispatcher|https?Agent|agent|lookup|transport|connector|handler|prox(y|ies))$/;
const CHECKS_ADDRESS =
  /(^|\.)_?((is|assert|ensure|check|validate|verify|require|guard|reject|block|refuse)_?\w*(private|public|safe|allowed|blocked|internal|loopback|host|address|ssrf)\w*|(check|validate|verify|guard|vet)_?url|gethostbynamel?|getaddrinfo|ip_address|dns\.\w+|lookup)$/i;
const HOST = /^(host(name)?|netloc|PHP_URL_HOST)$/;
const READER = /^_?((read|fetch|visit|browse|scrape)_?(url|(web_?)?page|website)|(web|url|page)_?(reader|fetch))$/i;

/** Whether the whole URL, and so its host, comes from a param of the tool. */
function isChosenByModel(call: Node, tool: Node): boolean {
  const url = urlOf(call);
  const sources = explore(url ? [url] : [], (node) => {
    if (node.kind === "param") return node.scope === tool ? [] : argumentsFor(node);
    // A function that builds a URL from the input sets the host itself.
    if (isCall(node, /(^|[._])(build|make|create|construct|format|join)\w*$/i)) return [];
    if (isCall(node, /(^|\.)(URL|Request|String|str|trim|\w*(url|public|safe)\w*)$/i) && node.kids[1])
      return [node.kids[1]];
    if (isCall(node, /\.(toString|strip|trim|geturl|get)$/) && node.kind === "call") return [receiverOf(node)];
    return [...valuesOf(node), ...(node.kind === "member" ? node.kids : [])];
  });
  return sources.some(({ kind, scope }) => kind === "param" && scope === tool);
}

/** Undefined when the call leaves it to the client. */
function saysToFollow(call: Node): boolean | undefined {
  const handlers = setupOf(call).flatMap(argumentsOf).flatMap(valuesOf).flatMap(classesOf);
  const overrides = handlers.flatMap((handler) => memberOf(handler, "redirect_request"));
  if (overrides.some((override) => resultsOf(override).every(isOff)) || /withoutRedirecting/.test(call.name))
    return false;
  const values = optionValues(optionsOf(call), FOLLOWS);
  const refuses = (value: Node): boolean =>
    isOff(value) || valuesOf(value).some(({ kind, name }) => kind === "text" && name !== "follow");
  return values.length === 0 ? undefined : !values.some(refuses);
}

function isAddressCheck(node: Node): boolean {
  if (isCall(node, CHECKS_ADDRESS)) return true;
  if (node.kind === "literal" || node.kind === "text")
    return /169\\?\.254|192\\?\.168|^localhost$|^127\./.test(node.name) && isTested(node);
  // To ask only whether there is a host checks nothing.
  const isHost = (part: Node): boolean =>
    HOST.test(keyOf(part) ?? part.name) &&
    !/^(if|list)$/.test(part.parent?.kind ?? "") &&
    !/^(!|and|or|&&|\|\||bool)$/.test(part.parent?.name ?? "");
  // A host that is written into a label, such as the key of a cache, is not what is checked.
  const endsSearch = ({ kind, name }: Node): boolean => kind === "param" || (kind === "text" && !name.includes("://"));
  return node.kind === "if" && node.kids[0] !== undefined && ingredientsOf([node.kids[0]], endsSearch).some(isHost);
}

function faultOf(call: Node, client: HttpClient, tool: Node): string | undefined {
  const nodes = reachOf(tool).flatMap(runBy);
  const checks = nodes.filter(isAddressCheck);
  const stated = saysToFollow(call);
  if (stated ?? client.followsRedirects) {
    const isHooked =
      option(call, HOOKS) ||
      optionsOf(call).unknown.length > 0 ||
      /opener/.test(`${call.name} ${qualifiedName(call)}`) ||
      call.module.nodes.some(({ name }) => /\.(mount|install_opener)$|^(on_redirect|setGlobalDispatcher)$/.test(name));
    return checks.length > 0 && !isHooked
      ? "The address is checked once, and this call then follows redirects to anywhere."
      : undefined;
  }
  if (
    !nodes.some(({ name }) =>
      /^location\b|next_request|^next$|redirect_?(url|location)/i.test(name.replace(/^\W+/, "")),
    )
  ) {
    return stated === false || checks.length > 0
      ? "This call refuses every redirect, so most ordinary pages fail."
      : undefined;
  }
  const loop = ancestors(call).find((above) => above.kind === "loop" && above.scope === call.scope);
  const checksEachHop = !loop || reachOf(loop).flatMap(runBy).some(isAddressCheck);
  return checks.length > 0 && !checksEachHop
    ? "The address is checked before the loop, and not for each redirect that it follows."
    : undefined;
}

/** Whether a branch chooses what sends the request. The other choice may check each hop. */
function hasSeveralSenders(call: Node): boolean {
  return [call.kids[0], receiverOf(call)].some(
    (sender) => sender && valuesOf(sender).filter(({ kind }) => kind !== "literal").length > 1,
  );
}

/** Whether the host is compared with a public site's name. That site may never redirect to another. */
function pinsSite(node: Node): boolean {
  return (
    node.kind === "op" &&
    /^[!=]==?$/.test(node.name) &&
    node.kids.some((kid) => HOST.test(keyOf(kid) ?? kid.name)) &&
    node.kids.flatMap(valuesOf).some(({ kind, name }) => kind === "text" && /\.(?!internal$|local)[a-z]+$/.test(name))
  );
}

function faultsIn(tool: Node): Match[] {
  return reachOf(tool)
    .flatMap(callsRunBy)
    .flatMap((at) => {
      const client = clientOf(at);
      const message = client && isChosenByModel(at, tool) ? faultOf(at, client, tool) : undefined;
      if (!message) return [];
      return [{ at, message, isUnsure: hasSeveralSenders(at) || reachOf(tool).flatMap(runBy).some(pinsSite) }];
    });
}

/** A function such as `readPage` that no schema names, in a file that asks a model or is used by one that does. */
function mayBeReader(fn: Node): boolean {
  return READER.test(fn.name) && [fn, ...callersOf(fn)].some(({ module }) => every(module, "call").some(leadsToModel));
}

export const unsafeRedirects: CodeRule = {
  id: "unsafe-redirects",
  severity: "warning",
  description: "A fetch of a model-chosen URL checks only the first hop, or refuses all redirects.",
  why: "A public page can redirect to a private address, while refusing every redirect breaks most ordinary pages.",
  fix: "Follow redirects yourself and check the address of every hop. In JavaScript, webReader() does that.",
  find(program) {
    const tools = toolFunctionsOf(program);
    const readers = every(program, "function").filter((fn) => !tools.has(fn) && mayBeReader(fn));
    const inTools = [...tools].flatMap(faultsIn);
    const unsure = readers.flatMap(faultsIn).filter(({ at }) => !inTools.some((found) => found.at === at));
    return [...inTools, ...unsure.map((found) => ({ ...found, isUnsure: true }))];
  },
};
