export { blast } from "./blast.ts";
export { blastView } from "./view.ts";
