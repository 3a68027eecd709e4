"use strict";
/* exported MatchView */

/** @param {ReleaseLine} line */
function releaseItem({ release, build, command, remark }) {
    const name = element("p", "release", element("b", "", release), " ", element("span", "", build || ""));
    const how = element("div", "", command ? commandRow(command) : "", remark ? element("p", "remark", remark) : "");
    return element("li", "", name, how);
}

/** @param {ReleaseGroup} group */
function releaseGroup({ heading, lines }) {
    const list = element("ul", "", ...lines.map(releaseItem));
    return element("section", "card releases", element("h3", "", heading), list);
}

class MatchView {
    constructor() {
        this.form = byId("match-form", HTMLFormElement);
        this.status = byId("match-status", HTMLElement);
        this.releases = byId("releases", HTMLElement);
        this.engine = new Engine();
        this.timer = 0;
        this.form.addEventListener("input", () => {
            this.restart();
            this.timer = window.setTimeout(() => this.run(), TYPING_PAUSE_MS);
        });
    }

    /** What is running is for an older question. */
    restart() {
        clearTimeout(this.timer);
        this.engine.stop();
        this.releases.setAttribute("aria-busy", "true");
    }

    run() {
        const text = (/** @type {string} */ name) => fieldNamed(this.form, name).value.trim();
        this.restart();
        if (!text("package")) {
            this.showAnswer({ problem: "Name a package, such as torch, jax or xformers", field: "package" });
            return;
        }
        /** @type {MatchQuestion} */
        const question = {
            command: "match",
            package: text("package"),
            torch: text("torch") || undefined,
            all: fieldNamed(this.form, "all").checked,
            fields: fieldsOf(this.form, ["driver", "gpu", "os", "python-version", "cuda"]),
        };
        this.engine.ask({ question }, (answer) => this.showAnswer(answer));
    }

    /** @param {boolean} isAddon A package that is built for PyTorch must suit its release. */
    showFields(isAddon) {
        for (const field of this.form.querySelectorAll(".for-addon, .for-framework")) {
            field.toggleAttribute("hidden", field.matches(".for-addon") !== isAddon);
        }
    }

    /** @param {Releases | Problem} answer */
    showAnswer(answer) {
        this.releases.setAttribute("aria-busy", "false");
        if (answer.isAddon !== undefined) {
            this.showFields(answer.isAddon);
        }
        if ("problem" in answer) {
            showProblem(this.form, this.status, answer);
            this.releases.replaceChildren();
        } else {
            showStatus(this.form, this.status, `verdict ${answer.verdict}`, answer.title);
            this.releases.replaceChildren(...answer.groups.map(releaseGroup));
        }
    }
}
