/** Google, Yahoo and Yandex have a domain in most countries. */
const COUNTRY = String.raw`(?:com?\.[a-z]{2}|[a-z]{2,3})`;

const RESULT_PAGES = [
  String.raw`(?:(?:scholar|news|images|encrypted)\.)?google\.${COUNTRY}/(?:search|scholar|webhp|\W(?:.*&)?q=)`,
  String.raw`(?:\w+\.)?search\.yahoo\.${COUNTRY}/(?:yhs/)?search`,
  String.raw`(?:yandex\.${COUNTRY}|ya\.ru)/(?:yand)?search`,
  String.raw`(?:\w+\.)?bing\.com/(?:\w+/)?search`,
  String.raw`(?:\w+\.)?(?<!api\.)(?:duckduckgo|qwant)\.com/(?:html/?|lite/?)?\?(?:.*&)?q=`,
  String.raw`(?:search\.brave\.com|ecosia\.org|kagi\.com|mojeek\.com|you\.com|perplexity\.ai)/search/?\?`,
  String.raw`startpage\.com/(?:\w+/)?d?search`,
  String.raw`(?:baidu\.com/s|so\.com/s|sogou\.com/web|search\.naver\.com/search\.naver|youtube\.com/results)\?`,
];
const RESULT_PAGE = new RegExp(String.raw`^(?:www\.|m\.)?(?:${RESULT_PAGES.join("|")})`, "i");

/** A site's own search often works without scripts, so only the search engines are known here. */
export function isSearchUrl({ hostname, pathname, search, hash }: URL): boolean {
  // Google keeps articles about its search under the same path.
  if (/^\/search\/(?:about|howsearchworks)/.test(pathname)) return false;
  return RESULT_PAGE.test(hostname.replace(/\.$/, "") + pathname + search + hash);
}
