// Which of an agent's requests change nothing.

export const READS = new Set(["GET", "HEAD", "OPTIONS"]);

/** POSTs to a model provider that change nothing, and whose answer depends on the request. */
export const MODEL_READ =
  /\/(?:completions|embeddings|api\/(?:embed|generate|show)|count_tokens|tokenize)$|:(?:\w*[eE]mbedContents?|countTokens)$/;
