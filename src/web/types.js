// What the page, its worker and the C beside this file say to each other.

/**
 * @typedef {Record<string, string[]>} Fields The values of each field, by the name of the binary's option.
 * @typedef {{command: "explain", fields: Fields, name: string}} ExplainQuestion
 * @typedef {{command: "match", fields: Fields, package: string, torch?: string, all: boolean}} MatchQuestion
 * @typedef {ExplainQuestion | MatchQuestion | {command: "choices"}} Question
 */

/**
 * @typedef {{problem: string, field: string | null, isAddon?: boolean}} Problem
 * @typedef {"ok" | "broken" | "unknown"} Verdict
 * @typedef {"error" | "warning" | "note"} Severity
 * @typedef {{label: string, text: string, line: number}} Evidence The line is zero if it quotes none.
 * @typedef {{summary: string, needsRoot: boolean, commands: string[]}} Fix
 *
 * @typedef {object} Finding
 * @property {string} id
 * @property {Severity} severity
 * @property {string} title
 * @property {Evidence[]} evidence
 * @property {string[]} candidates
 * @property {Fix[]} fixes
 * @property {string} help
 *
 * @typedef {object} Diagnosis
 * @property {Verdict} verdict
 * @property {{title: string, evidence: Evidence[]}[]} summaries
 * @property {Finding[]} findings
 * @property {{what: string, command: string | null}[]} unknowns
 * @property {string[]} limits Those that the log has reached.
 * @property {string} markdown
 * @property {Excerpt} [excerpt] The worker adds this, if it is asked to.
 *
 * @typedef {{lines: {number: number, text: string}[], count: number}} Excerpt Some lines of a log, and how many it has.
 *
 * @typedef {{release: string, build: string | null, command: string | null, remark: string | null}} ReleaseLine
 * @typedef {{heading: string, lines: ReleaseLine[]}} ReleaseGroup
 * @typedef {{verdict: Verdict, title: string, groups: ReleaseGroup[], isAddon: boolean}} Releases
 *
 * @typedef {{packages: string[], gpus: string[], systems: {word: string, title: string}[]}} Choices
 * @typedef {{explain: Diagnosis, match: Releases, choices: Choices}} Answers
 */

/**
 * @typedef {{question: Question, log?: Blob, wantsExcerpt?: boolean}} Job
 * @typedef {{stage: "reading" | "quoting", done: number, size: number}} Progress In bytes.
 * @typedef {{progress: Progress} | {answer: Answers[keyof Answers] | Problem}} Reply
 */
