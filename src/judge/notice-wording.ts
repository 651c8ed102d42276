/** A notice states only facts, so a needless one costs a true sentence. Users may replace each of these. */
export const NOTICE_WORDING = {
  prefix: "[failloud]",
  failed: "{tool} failed ({kind}), so this answer was written without its result.",
  failedWrite: "{tool} failed ({kind}), so what it was asked to do may not have been done.",
  doubtful: "{tool} may have failed ({kind}).",
  refused: "{tool} did not succeed.",
  empty: "{tool} found nothing.",
  blank: "{tool} returned nothing.",
  partial: "{tool} returned only a part.",
  lastRun: "The last run of `{command}` failed.",
  values: "These values come from no tool result: {values}.",
  deed: "This answer reports an action that no tool call is known to have done.",
  withheld: "A call to {tool} was not made, because it held values that come from no tool result.",
};

export type NoticeWording = typeof NOTICE_WORDING;
