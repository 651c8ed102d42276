export { startSalesApi } from "./sales-api.ts";
export { startDemoModel } from "./stand-in.ts";
