// Loaded when a model is first asked, so that a program which only uses `once` does not wait for the guard.
export { runAgent } from "../../library/index.ts";
