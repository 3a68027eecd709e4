"use strict";
/* exported Engine */

const WORKER_ADDRESS = URL.createObjectURL(
    new Blob(
        Array.from(document.querySelectorAll("script.worker"), (script) => script.textContent || ""),
        { type: "text/javascript" },
    ),
);

/** Runs whyload in a worker. A new job ends the one before it, which then never answers. */
class Engine {
    constructor() {
        /** @type {Worker | null} */
        this.worker = null;
        this.isBusy = false;
    }

    stop() {
        if (this.worker && this.isBusy) {
            this.worker.onmessage = this.worker.onerror = null;
            this.worker.terminate();
            this.worker = null;
        }
        this.isBusy = false;
    }

    /**
     * @template {keyof Answers} Command
     * @param {Job & {question: {command: Command}}} job
     * @param {(answer: Answers[Command] | Problem) => void} onAnswer
     * @param {(progress: Progress) => void} [onProgress]
     */
    ask(job, onAnswer, onProgress = () => {}) {
        this.stop();
        this.worker = this.worker || new Worker(WORKER_ADDRESS);
        this.worker.onmessage = (/** @type {MessageEvent<Reply>} */ { data }) => {
            if ("progress" in data) {
                onProgress(data.progress);
                return;
            }
            this.isBusy = false;
            onAnswer(/** @type {Answers[Command] | Problem} */ (data.answer));
        };
        this.worker.onerror = () => {
            this.stop();
            onAnswer({ problem: "this browser does not let the page start its worker", field: null });
        };
        this.isBusy = true;
        this.worker.postMessage({ packed: byId("module", HTMLScriptElement).text, job });
    }
}
