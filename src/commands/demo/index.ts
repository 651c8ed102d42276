export { startSalesApi } from "./sales-api.ts";
export { startDemoModel } from "./script.ts";
