export { blast } from "./blast.ts";
export { renderBlast } from "./view.ts";
