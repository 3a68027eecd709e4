"use strict";

const views = { explain: new ExplainView(), match: new MatchView() };

/** @param {Choices | Problem} choices */
function offerChoices(choices) {
    if ("problem" in choices) {
        views.explain.showAnswer(choices);
        return;
    }
    byId("gpus", HTMLElement).append(...choices.gpus.map((name) => new Option(name)));
    byId("packages", HTMLElement).append(...choices.packages.map((name) => new Option(name)));
    byId("systems", HTMLElement).append(...choices.systems.map(({ word, title }) => new Option(title, word)));
}

/** The machine that was described in one view is the same in the other. */
function showView() {
    const [shown, other] = /** @type {(keyof views)[]} */ (
        location.hash === "#match" ? ["match", "explain"] : ["explain", "match"]
    );
    byId(`${shown}-view`, HTMLElement).hidden = false;
    byId(`${other}-view`, HTMLElement).hidden = true;
    byId(`to-${shown}`, HTMLElement).setAttribute("aria-current", "page");
    byId(`to-${other}`, HTMLElement).removeAttribute("aria-current");
    const changed = ["driver", "gpu"]
        .map((name) => [fieldNamed(views[other].form, name), fieldNamed(views[shown].form, name)])
        .filter(([from, to]) => from.value !== to.value);
    for (const [from, to] of changed) {
        to.value = from.value;
    }
    if (changed.length || shown === "match") {
        views[shown].run(false);
    }
}

for (const { form } of Object.values(views)) {
    form.onsubmit = (event) => event.preventDefault();
}
window.onhashchange = showView;
showView();
views.explain.box.setText(views.explain.box.textarea.value); // it may have been typed while the page was loading
new Engine().ask({ question: { command: "choices" } }, offerChoices);
