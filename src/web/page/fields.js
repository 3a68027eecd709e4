"use strict";
/* exported TYPING_PAUSE_MS, fieldNamed, fieldsOf, showProblem, showStatus */
// What the two views have in common: the fields that describe a machine, and a line of status.

const TYPING_PAUSE_MS = 300;

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 */
function fieldNamed(form, name) {
    return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

/**
 * @param {HTMLFormElement} form
 * @param {string[]} names
 * @returns {Fields}
 */
function fieldsOf(form, names) {
    return Object.fromEntries(
        names.map((name) => {
            const { value } = fieldNamed(form, name);
            const values = name === "gpu" ? value.split(",") : [value];
            return [name, values.map((each) => each.trim()).filter(Boolean)];
        }),
    );
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} status
 * @param {string} className
 * @param {(Node | string)[]} words
 */
function showStatus(form, status, className, ...words) {
    for (const field of form.querySelectorAll("input[aria-invalid]")) {
        field.removeAttribute("aria-invalid");
        field.removeAttribute("aria-describedby");
    }
    status.className = className;
    status.replaceChildren(...words);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement} status
 * @param {Problem} problem
 */
function showProblem(form, status, { problem, field }) {
    const sentence = field ? problem : problem[0].toUpperCase() + problem.slice(1);
    showStatus(form, status, "problem", ...prose(sentence.endsWith("?") ? sentence : `${sentence}.`));
    const input = field && form.elements.namedItem(field);
    if (input instanceof HTMLInputElement) {
        input.setAttribute("aria-invalid", "true");
        input.setAttribute("aria-describedby", status.id);
    }
}
