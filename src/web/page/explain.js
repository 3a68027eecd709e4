"use strict";
/* exported ExplainView */

// The module counts a log's bytes in 32 bits. index.html states this size too.
const LARGEST_LOG = 1e9;

class ExplainView {
    constructor() {
        this.form = byId("explain-form", HTMLFormElement);
        this.status = byId("explain-status", HTMLElement);
        this.output = byId("explain-output", HTMLElement);
        this.engine = new Engine();
        this.timer = 0;
        this.box = new LogBox((isTyped) => (isTyped ? this.runSoon() : this.run(true)));
        this.form.addEventListener("input", ({ target }) => {
            if (/** @type {HTMLInputElement} */ (target).name) {
                this.runSoon();
            }
        });
        this.addButtons();
        this.addPaste();
        this.addDrop();
    }

    addButtons() {
        const picker = byId("file", HTMLInputElement);
        picker.onchange = () => {
            this.takeFiles(Array.from(picker.files || []));
            picker.value = ""; // so that the same file can be chosen again
        };
        byId("choose", HTMLElement).onclick = () => picker.click();
        byId("clear", HTMLElement).onclick = () => {
            this.box.setText("");
            this.box.textarea.focus();
        };
        for (const { title, text } of EXAMPLES) {
            const button = element("button", "", title);
            button.type = "button";
            button.onclick = () => this.box.setText(text);
            byId("examples", HTMLElement).append(button);
        }
    }

    /** Anywhere in the view but in another field. */
    addPaste() {
        document.onpaste = (event) => {
            const { clipboardData, target } = event;
            if (!clipboardData || target instanceof HTMLInputElement || byId("explain-view", HTMLElement).hidden) {
                return;
            }
            const text = clipboardData.getData("text/plain");
            if (text ? this.box.takePaste(text) : this.takeFiles(Array.from(clipboardData.files))) {
                event.preventDefault();
            }
        };
    }

    /** Anywhere on the page, since the browser would otherwise leave it to show the file. */
    addDrop() {
        const { classList } = byId("log-box", HTMLElement);
        document.ondragover = (event) => {
            if (event.dataTransfer && event.dataTransfer.types.includes("Files")) {
                event.preventDefault();
                classList.add("dropping");
            }
        };
        document.ondragleave = () => classList.remove("dropping");
        document.ondrop = (event) => {
            classList.remove("dropping");
            if (event.dataTransfer && this.takeFiles(Array.from(event.dataTransfer.files))) {
                event.preventDefault();
                if (byId("explain-view", HTMLElement).hidden) {
                    location.hash = "explain";
                }
            }
        };
    }

    /**
     * Returns whether there are any.
     * @param {File[]} files
     */
    takeFiles(files) {
        if (files.length > 1) {
            this.box.setText("");
            this.showAnswer({ problem: "this page reads one file at a time", field: null });
        } else if (files.length) {
            this.box.setFile(files[0]);
        }
        return files.length > 0;
    }

    /** What is running is for an older question. */
    restart() {
        clearTimeout(this.timer);
        this.engine.stop();
        this.output.setAttribute("aria-busy", "true");
    }

    runSoon() {
        this.restart();
        this.timer = window.setTimeout(() => this.run(false), TYPING_PAUSE_MS);
    }

    /** @param {boolean} isNewLog */
    run(isNewLog) {
        const { file, textarea } = this.box;
        this.restart();
        if (!file && !textarea.value.trim()) {
            this.showAnswer(null);
            return;
        }
        if (file && file.size > LARGEST_LOG) {
            const advice = "choose the part with the error, or use `whyload explain`, which reads any size";
            this.showAnswer({ problem: `${file.name} is over this page's limit of 1 GB; ${advice}`, field: "size" });
            return;
        }
        if (isNewLog) {
            this.clear();
        }
        const fields = fieldsOf(this.form, ["driver", "gpu", "os"]);
        this.engine.ask(
            {
                question: { command: "explain", fields, name: file ? file.name : "The text" },
                log: file || new Blob([textarea.value]),
                wantsExcerpt: Boolean(file),
            },
            (answer) => {
                this.showAnswer(answer);
                if (isNewLog) {
                    this.bringIntoView();
                }
            },
            (progress) => this.showProgress(progress),
        );
    }

    /** On a phone the findings are below the form. */
    bringIntoView() {
        this.box.scrollToMark();
        if (this.output.getBoundingClientRect().top > 0.8 * innerHeight) {
            this.output.scrollIntoView();
        }
    }

    clear() {
        showStatus(this.form, this.status, "");
        byId("explain-actions", HTMLElement).replaceChildren();
        byId("findings", HTMLElement).replaceChildren();
        byId("working", HTMLElement).hidden = true;
        byId("welcome", HTMLElement).hidden = true;
        this.box.mark([]);
    }

    /** @param {Progress} progress */
    showProgress({ stage, done, size }) {
        const doing = { reading: "Step 1 of 2, reading", quoting: "Step 2 of 2, finding the lines" }[stage];
        byId("working", HTMLElement).hidden = false;
        byId("progress-text", HTMLElement).textContent = `${doing}: ${megabytes(done)} of ${megabytes(size)}`;
        byId("progress", HTMLProgressElement).value = (done / size + (stage === "quoting" ? 1 : 0)) / 2;
    }

    /** @param {Diagnosis | Problem | null} answer Null if there is no log. */
    showAnswer(answer) {
        this.output.setAttribute("aria-busy", "false");
        this.clear();
        if (!answer) {
            byId("welcome", HTMLElement).hidden = false;
        } else if ("problem" in answer) {
            showProblem(this.form, this.status, answer);
            if (answer.field === "log") {
                this.status.append(" This page reads only plain text.");
            }
        } else {
            showStatus(this.form, this.status, `verdict ${answer.verdict}`, diagnosisInWords(answer));
            byId("explain-actions", HTMLElement).append(copyButton("Copy as Markdown", answer.markdown));
            byId("findings", HTMLElement).append(...diagnosisCards(answer, (line) => this.box.reveal(line)));
            if (answer.excerpt) {
                this.box.show(answer.excerpt);
            }
            this.box.mark(answer.findings);
        }
    }
}
