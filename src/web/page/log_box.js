"use strict";
/* exported LogBox, megabytes */

// A browser lays out all of a textarea at each key, so longer texts are held as files are.
const MOST_EDITED_CHARACTERS = 100000;
const MOST_EDITED_LINES = 2000;

/** @param {number} bytes */
function megabytes(bytes) {
    return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${Math.ceil(bytes / 1e6).toLocaleString("en")} MB`;
}

/** @param {string} text */
function isEditable(text) {
    return text.length <= MOST_EDITED_CHARACTERS && text.split(/\r\n?|\n/).length <= MOST_EDITED_LINES;
}

/**
 * The log, with numbered and marked lines. A short text can be edited: its lines lie unseen behind the textarea, and
 * wrap as it does. A file is only held, and the lines are an excerpt of it.
 */
class LogBox {
    /** @param {(isTyped: boolean) => void} onChange */
    constructor(onChange) {
        this.onChange = onChange;
        this.textarea = byId("log", HTMLTextAreaElement);
        this.lines = byId("lines", HTMLElement);
        /** @type {File | null} */
        this.file = null;
        /** @type {Map<number, HTMLElement>} */
        this.rows = new Map();
        this.textarea.oninput = () => this.setText(this.textarea.value, true);
    }

    /** @param {string} text */
    setText(text, isTyped = false) {
        if (!isEditable(text)) {
            this.setFile(new File([text], "The pasted text"));
            return;
        }
        if (!isTyped) {
            this.textarea.value = text;
        }
        this.hold(null);
        const lines = this.textarea.value.split("\n").map((line, index) => ({ number: index + 1, text: line }));
        this.show({ lines, count: lines.length });
        this.textarea.scrollTop = 0;
        this.onChange(isTyped);
    }

    /** @param {File} file */
    setFile(file) {
        this.hold(file);
        this.textarea.value = "";
        this.show({ lines: [], count: 0 });
        this.onChange(false);
    }

    /**
     * Returns false if the textarea can take it by itself, which keeps its history for undo.
     * @param {string} text
     */
    takePaste(text) {
        const { value, selectionStart, selectionEnd } = this.textarea;
        const isInside = document.activeElement === this.textarea;
        const whole = isInside ? value.slice(0, selectionStart) + text + value.slice(selectionEnd) : text;
        if (isInside && isEditable(whole)) {
            return false;
        }
        this.setText(whole);
        return true;
    }

    /** @param {File | null} file */
    hold(file) {
        const hadFocus = document.activeElement === this.textarea;
        const clear = byId("clear", HTMLElement);
        const scroll = byId("log-scroll", HTMLElement);
        this.file = file;
        this.textarea.hidden = Boolean(file);
        this.lines.setAttribute("aria-hidden", String(!file));
        clear.hidden = !file && !this.textarea.value;
        byId("log-name", HTMLElement).textContent = file ? `${file.name}, ${megabytes(file.size)}` : "Log";
        scroll.classList.toggle("held", Boolean(file));
        for (const [name, value] of [["tabindex", "0"], ["role", "region"], ["aria-labelledby", "log-name"]]) {
            if (file) {
                scroll.setAttribute(name, value);
            } else {
                scroll.removeAttribute(name);
            }
        }
        if (file && hadFocus) {
            scroll.focus();
        }
    }

    /** @param {Excerpt} excerpt */
    show({ lines, count }) {
        const shown = document.createDocumentFragment();
        let last = 0;
        const addGap = (/** @type {number} */ next) => {
            if (next > last + 1) {
                shown.append(element("div", "gap", `${counted(next - last - 1, "line")} not shown`));
            }
        };
        this.rows.clear();
        for (const { number, text } of lines) {
            const row = element("div", "line", text);
            row.dataset.number = String(number);
            this.rows.set(number, row);
            addGap(number);
            shown.append(row);
            last = number;
        }
        addGap(count + 1);
        this.lines.replaceChildren(shown);
        byId("log-box", HTMLElement).style.setProperty("--digits", String(Math.max(2, String(last).length)));
    }

    /** @param {Finding[]} findings The gravest first, so that its colour wins. */
    mark(findings) {
        for (const row of this.rows.values()) {
            delete row.dataset.mark;
        }
        for (const { severity, evidence } of findings) {
            for (const { line } of evidence) {
                const row = this.rows.get(line);
                if (row && !row.dataset.mark) {
                    row.dataset.mark = severity;
                }
            }
        }
    }

    /** Scrolls the box, and not the page, to the first line of the gravest finding. */
    scrollToMark() {
        const row = this.lines.querySelector("[data-mark=error]") || this.lines.querySelector("[data-mark]");
        const scroll = byId("log-scroll", HTMLElement);
        scroll.scrollTop = row instanceof HTMLElement ? row.offsetTop - scroll.clientHeight / 3 : 0;
    }

    /** @param {number} number */
    reveal(number) {
        for (const [each, row] of this.rows) {
            row.classList.toggle("revealed", each === number);
            if (each === number) {
                row.scrollIntoView({ block: "nearest" });
            }
        }
    }
}
