"use strict";
/* exported byId, element, prose, copyButton, commandRow, counted */
// All text enters the page through `element`, as text nodes. Nothing is ever parsed as HTML.

const COPIED_MS = 1500;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function byId(id, type) {
    const found = document.getElementById(id);
    if (!(found instanceof type)) {
        throw new Error(`the page has no ${type.name} named ${id}`);
    }
    return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) {
        made.className = className;
    }
    made.append(...children);
    return made;
}

/**
 * whyload's sentences put commands between backticks.
 * @param {string} text
 */
function prose(text) {
    return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
    return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The clipboard's own interface is missing on a page that came by plain HTTP.
 * @param {string} text
 * @param {HTMLElement} button
 */
async function copyText(text, button) {
    try {
        await navigator.clipboard.writeText(text);
        return true;
    } catch {
        const source = element("textarea", "unseen", text);
        button.after(source);
        source.select();
        const isCopied = document.execCommand("copy");
        source.remove();
        button.focus();
        return isCopied;
    }
}

/**
 * @param {string} label
 * @param {string} text
 */
function copyButton(label, text) {
    const button = element("button", "copy", label);
    const notice = byId("notice", HTMLElement);
    button.type = "button";
    button.onclick = async () => {
        const isCopied = await copyText(text, button);
        for (const each of [button, notice]) {
            each.replaceChildren(isCopied ? "Copied" : "Not copied");
        }
        setTimeout(() => {
            button.textContent = label;
            notice.textContent = "";
        }, COPIED_MS);
    };
    return button;
}

/** @param {string} command */
function commandRow(command) {
    const button = copyButton("Copy", command);
    button.setAttribute("aria-label", `Copy ${command}`);
    return element("div", "command", element("code", "", command), button);
}
