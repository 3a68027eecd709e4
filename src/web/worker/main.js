"use strict";
// Answers one job at a time. To stop a job, the page ends the worker.

const PROGRESS_INTERVAL_MS = 50;

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** @param {string} packed The module, compressed with gzip, in base64. */
async function compile(packed) {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    // @ts-ignore: TypeScript before 5.1 does not declare it.
    const unpacked = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
    return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
}

/** @param {Reply} message */
function reply(message) {
    postMessage(message);
}

/**
 * A short job reports nothing.
 * @param {Progress["stage"]} stage
 * @param {Blob} log
 * @returns {(done: number) => void}
 */
function progressOf(stage, { size }) {
    let last = performance.now();
    return (done) => {
        if (done && size > READ_AHEAD && performance.now() - last > PROGRESS_INTERVAL_MS) {
            last = performance.now();
            reply({ progress: { stage, done: Math.min(done, size), size } });
        }
    };
}

/**
 * @param {WebAssembly.Module} program
 * @param {Job} job
 * @returns {Answers[keyof Answers] | Problem}
 */
function work(program, { question, log = new Blob(), wantsExcerpt }) {
    const input = new BlobReader(new Blob([JSON.stringify(question), "\n", log]), progressOf("reading", log));
    const answer = JSON.parse(runProgram(program, input));
    if (wantsExcerpt && !answer.problem) {
        answer.excerpt = excerptOf(log, answer, progressOf("quoting", log));
    }
    return answer;
}

/**
 * @param {unknown} error
 * @returns {Problem}
 */
function problemOf(error) {
    if (error instanceof DOMException && ["NotFoundError", "NotReadableError"].includes(error.name)) {
        return { problem: "the file cannot be read: it is a folder, or it has changed; choose it again", field: null };
    }
    return { problem: `whyload stopped before it had an answer (${error})`, field: null };
}

onmessage = async (/** @type {MessageEvent<{packed: string, job: Job}>} */ { data }) => {
    compiled = compiled || compile(data.packed);
    const program = await compiled.catch(() => null);
    if (!program) {
        reply({ answer: { problem: "this browser is too old, or has WebAssembly turned off", field: null } });
        return;
    }
    try {
        reply({ answer: work(program, data.job) });
    } catch (error) {
        reply({ answer: problemOf(error) });
    }
};
