/** A log row that is not what it should be. The message says what is wrong and what is expected. */
export class UnreadableRow extends Error {}
