import { clip, isBlank } from "../../../core/index.ts";
import { headerOf, isSuccess } from "../../../http/index.ts";
import { broken, classifyResult, type Failure, isHtml, pageFailure, readHtml } from "../../../judge/index.ts";
import { type AttemptFailure, statusFailure } from "../attempt-failure.ts";
import { textOf } from "../charset.ts";
import { ToolFailure } from "../tool-failure.ts";
import { type Download, refusal } from "./download.ts";
import { htmlText } from "./html-text.ts";

/** A page that may be a script shell fails with less text than this: whatever data its scripts hold is dropped. */
const LEAST_TEXT = 100;

/** The text of a good page. Throws `ToolFailure` for any other. */
export async function pageText({ url, status, headers, body }: Download, maxCharacters: number): Promise<string> {
  const contentType = headerOf(headers, "content-type") ?? "";
  const source = await textOf(body, contentType);
  const failed = (failure: Failure): ToolFailure => {
    const details: AttemptFailure = { ...failure, cause: source, retryAfter: headerOf(headers, "retry-after") };
    return new ToolFailure(details);
  };
  const markup = source?.trimStart() ?? "";
  const isPage = isMarkup(markup, contentType);
  const shown = isPage ? pageFailure(readHtml(markup)) : classifyResult({ text: markup, tool: "fetch" });

  if (!isSuccess(status)) throw failed(statusFailure(status, shown));
  if (source === undefined) throw refusal("the URL is a file such as a PDF or an image, and this tool reads only text");
  if (shown?.confident) throw failed(shown);
  const page = isPage ? htmlText(source, url) : { title: "", body: source.trim() };
  if (!page) throw refusal("the page nests its elements too deeply to be read");
  if (shown?.kind === "script-shell" && isPage && page.body.length < LEAST_TEXT) throw failed(shown);
  if (isBlank(page.body)) throw failed(broken("empty", "the page has no text"));

  const isRepeated = page.body.startsWith(`# ${page.title}\n`);
  const text = page.title && !isRepeated ? `${page.title}\n\n${page.body}` : page.body;
  if (text.length <= maxCharacters) return text;
  return `${clip(text, maxCharacters)}\n\n[Truncated: these are the first ${maxCharacters} of ${text.length} characters.]`;
}

/** Some servers call everything HTML, their JSON errors too, and others name no type at all. */
function isMarkup(text: string, contentType: string): boolean {
  if (/html/i.test(contentType)) return !/^[[{]/.test(text) && /<[a-z!]/i.test(text);
  return isHtml(text) && !/plain|markdown/i.test(contentType);
}
