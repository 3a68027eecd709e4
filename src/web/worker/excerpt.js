"use strict";
/* exported excerptOf */
// The lines of a log that the page shows. They are counted as explain/text/reader.c counts them.

const WHOLE_LOG_BYTES = 64 * 1024;
const WHOLE_LOG_LINES = 1000;
const CONTEXT_LINES = 3;
const LONGEST_LINE = 2000;

/** @param {Uint8Array} start */
function encodingOf([first, second]) {
    if (first === 0xff && second === 0xfe) {
        return "utf-16le";
    }
    return first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";
}

/**
 * Drops colours, and lets nothing hide or reorder the rest.
 * @param {string} line
 */
function readable(line) {
    const kept = line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)} …` : line;
    /* eslint-disable no-control-regex */
    return kept
        .replace(/\x1b\[[0-?]*[ -/]*[@-~]|\r$/g, "")
        .replace(/\r/g, " ")
        .replace(/[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, "\ufffd");
    /* eslint-enable no-control-regex */
}

/**
 * @param {BlobReader} input
 * @param {string} lineEnd
 * @param {(number: number) => boolean} isWanted
 * @returns {Excerpt & {hasLineEnd: boolean}}
 */
function readLines(input, lineEnd, isWanted) {
    const lines = [];
    let bytes = input.read();
    const decoder = new TextDecoder(encodingOf(bytes));
    let number = 1;
    let begun = "";
    for (; bytes.length; bytes = input.read()) {
        const text = decoder.decode(bytes, { stream: true });
        let start = 0;
        for (let end; (end = text.indexOf(lineEnd, start)) >= 0; start = end + 1) {
            if (isWanted(number)) {
                lines.push({ number, text: readable(begun + text.slice(start, end)) });
            }
            number++;
            begun = "";
        }
        begun = (begun + text.slice(start)).slice(0, LONGEST_LINE + 1);
    }
    if (begun && isWanted(number)) {
        lines.push({ number, text: readable(begun) });
    }
    return { lines, count: begun ? number : number - 1, hasLineEnd: number > 1 };
}

/**
 * All of a short log. Of a long one, the start and what is around each cited line.
 * @param {Blob} log
 * @param {Diagnosis} diagnosis
 * @param {(done: number) => void} onProgress
 * @returns {Excerpt}
 */
function excerptOf(log, diagnosis, onProgress) {
    const cited = [...diagnosis.summaries, ...diagnosis.findings].flatMap((each) => each.evidence);
    /** @type {Set<number>} */
    const near = new Set();
    for (const { line } of cited) {
        for (let number = line - CONTEXT_LINES; number <= line + CONTEXT_LINES; number++) {
            near.add(number);
        }
    }
    const head = log.size <= WHOLE_LOG_BYTES ? WHOLE_LOG_LINES : CONTEXT_LINES;
    const isWanted = (/** @type {number} */ number) => number <= head || near.has(number);
    const byNewline = readLines(new BlobReader(log, onProgress), "\n", isWanted);
    return byNewline.hasLineEnd ? byNewline : readLines(new BlobReader(log, onProgress), "\r", isWanted);
}
