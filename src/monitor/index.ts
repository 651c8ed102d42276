export { type Channel, createChannels } from "./alerts/channels.ts";
export type { AlertSettings, ChannelSettings, HeartbeatSettings } from "./alerts/settings.ts";
export type { Problem } from "./alerts/state.ts";
export { checkCron, checkTimezone } from "./jobs/schedule.ts";
export { createLog, LOG_FORMATS, type LogFormat } from "./log/log.ts";
export type { MonitorConfig } from "./monitor.ts";
export type { ScheduledProbe } from "./scheduled-probes/settings.ts";
export { type Reload, runServer } from "./server.ts";
export { checkServer, type ServerConfig } from "./server-config.ts";
