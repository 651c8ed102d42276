import querystring from "node:querystring";
import { isHttpUrl } from "../../core/index.ts";
import type { Endpoint } from "../notify.ts";
import type { Sampler } from "./spans.ts";

export interface TraceSettings {
  endpoint: Endpoint;
  timeoutMs?: number;
  gzip: boolean;
  resource: Record<string, string>;
  sampler: Sampler;
}

/**
 * Reads OpenTelemetry's standard variables. Absent when they ask for no traces. They are often set for a whole cluster,
 * so one that we cannot follow is reported to `warn` and does not stop the gateway.
 */
export function traceSettings(env: NodeJS.ProcessEnv, warn: (message: string) => void): TraceSettings | undefined {
  const otlp = (name: string): string | undefined =>
    env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] || env[`OTEL_EXPORTER_OTLP_${name}`] || undefined;
  const off = (why: string): undefined => void warn(`No traces are exported: ${why}`);

  const exporter = env.OTEL_TRACES_EXPORTER?.toLowerCase() || (otlp("ENDPOINT") ? "otlp" : "none");
  if (env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || exporter === "none") return undefined;
  if (!/\botlp\b/.test(exporter)) return off("the only exporter is otlp. Change OTEL_TRACES_EXPORTER.");

  const protocol = otlp("PROTOCOL")?.toLowerCase() ?? "http/json";
  if (protocol !== "http/json" && protocol !== "http/protobuf") {
    return off(
      `failloud does not speak ${protocol}. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/json, and OTEL_EXPORTER_OTLP_TRACES_ENDPOINT to the collector's HTTP address, such as http://localhost:4318/v1/traces.`,
    );
  }
  const address = otlp("ENDPOINT") ?? "http://localhost:4318";
  if (!isHttpUrl(address)) {
    return off("the OTLP endpoint must be a URL that starts with http:// or https://.");
  }
  const url = new URL(address);
  if (!env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) url.pathname = url.pathname.replace(/\/*$/, "/v1/traces");

  if (protocol === "http/protobuf") {
    warn(
      "Spans are sent as http/json, not http/protobuf. If the backend refuses JSON, put a collector in front of it.",
    );
  }
  if (otlp("CERTIFICATE") || otlp("CLIENT_CERTIFICATE")) {
    warn("The OTLP certificate variables are not read. Trust a private authority with NODE_EXTRA_CA_CERTS.");
  }
  const headers = Object.fromEntries(pairs(otlp("HEADERS")).map(([name, value]) => [name.toLowerCase(), value]));
  const resource = Object.fromEntries(pairs(env.OTEL_RESOURCE_ATTRIBUTES));
  return {
    endpoint: { url, headers },
    timeoutMs: /^[1-9]\d{0,8}$/.test(otlp("TIMEOUT") ?? "") ? Number(otlp("TIMEOUT")) : undefined,
    gzip: otlp("COMPRESSION")?.toLowerCase() === "gzip",
    resource: { ...resource, "service.name": env.OTEL_SERVICE_NAME || resource["service.name"] || "failloud" },
    sampler: samplerOf(env, warn),
  };
}

/** Of `name=value,name=value`, with percent-encoding. */
function pairs(text = ""): [string, string][] {
  return Array.from(text.matchAll(/([^=,\s]+)\s*=([^,]*)/g), ([, name = "", value = ""]) => [
    name,
    querystring.unescape(value.trim()),
  ]);
}

function samplerOf(env: NodeJS.ProcessEnv, warn: (message: string) => void): Sampler {
  const name = env.OTEL_TRACES_SAMPLER?.toLowerCase() || "parentbased_always_on";
  const [, followsParent, kind] = /^(parentbased_)?(always_on|always_off|traceidratio)$/.exec(name) ?? [];
  const ratio = kind === "traceidratio" ? Number(env.OTEL_TRACES_SAMPLER_ARG || 1) : kind === "always_off" ? 0 : 1;
  if (!kind || !(ratio >= 0 && ratio <= 1)) {
    warn("OTEL_TRACES_SAMPLER or its argument is not one that failloud knows, so parentbased_always_on is used.");
    return samplerOf({}, warn);
  }
  return (traceId, parent) =>
    followsParent && parent ? parent.isSampled : Number.parseInt(traceId.slice(-8), 16) < ratio * 2 ** 32;
}
