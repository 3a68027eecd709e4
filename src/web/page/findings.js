"use strict";
/* exported diagnosisCards, diagnosisInWords */
// A diagnosis as elements, in the order of the text report.

/** @typedef {(line: number) => void} ShowLine */

/** @param {Diagnosis} diagnosis */
function diagnosisInWords({ verdict, findings }) {
    const counts = ["error", "warning", "note"].flatMap((severity) => {
        const { length } = findings.filter((finding) => finding.severity === severity);
        return length ? [counted(length, severity)] : [];
    });
    const words = { ok: "Nothing in the text is broken", broken: "Broken", unknown: "Could not tell" }[verdict];
    return counts.length ? `${words}: ${counts.join(", ")}` : words;
}

/**
 * @param {Evidence[]} evidence
 * @param {ShowLine} showLine
 */
function evidenceList(evidence, showLine) {
    const list = element("dl", "evidence");
    for (const { label, text, line } of evidence) {
        if (line) {
            const button = element("button", "to-line", `line ${line}`);
            button.setAttribute("aria-label", `Show line ${line} in the log`);
            button.onclick = () => showLine(line);
            list.append(element("dt", "", button), element("dd", "quote", text));
        } else {
            list.append(element("dt", "", label), element("dd", "", text));
        }
    }
    return list;
}

/**
 * @param {string} label
 * @param {Fix} fix
 */
function fixItem(label, { summary, needsRoot, commands }) {
    const words = element("p", "", ...prose(summary), needsRoot ? " (needs root)" : "");
    return element("li", "", element("b", "", label), element("div", "", words, ...commands.map(commandRow)));
}

/** @param {Finding} finding */
function helpOf({ id, help }) {
    const [gist, ...paragraphs] = help.split("\n\n");
    return element(
        "details",
        "help",
        element("summary", "", `About ${id}`),
        element("p", "", ...prose(`In short: ${gist}.`)),
        ...paragraphs.map((text) => element("p", "", ...prose(text))),
    );
}

/**
 * @param {string} className
 * @param {(Node | string)[]} tags
 * @param {string} title
 * @param {Node[]} parts
 */
function card(className, tags, title, ...parts) {
    return element("article", `card ${className}`, element("p", "tags", ...tags), element("h3", "", title), ...parts);
}

/**
 * @param {Finding} finding
 * @param {ShowLine} showLine
 */
function findingCard(finding, showLine) {
    const { id, severity, title, evidence, candidates, fixes } = finding;
    const others = candidates.length ? [{ label: "may be", text: candidates.join(", "), line: 0 }] : [];
    const firstLabel = severity === "note" ? "Next" : "Fix";
    return card(
        `finding ${severity}`,
        [element("span", "severity", severity), " ", element("code", "id", id)],
        title,
        evidenceList([...evidence, ...others], showLine),
        element("ol", "fixes", ...fixes.map((fix, index) => fixItem(index ? "Or" : firstLabel, fix))),
        helpOf(finding),
    );
}

/**
 * @param {Diagnosis} diagnosis
 * @param {ShowLine} showLine
 */
function diagnosisCards({ summaries, findings, unknowns, limits }, showLine) {
    const tag = (/** @type {string} */ text) => [element("span", "severity", text)];
    const question = { summary: "this would show it", needsRoot: false };
    const asking = (/** @type {string} */ command) =>
        element("ol", "fixes", fixItem("Ask", { ...question, commands: [command] }));
    return [
        ...summaries.map(({ title, evidence }) => card("ok", tag("ok"), title, evidenceList(evidence, showLine))),
        ...findings.map((finding) => findingCard(finding, showLine)),
        ...unknowns.map(({ what, command }) =>
            card("unknown", tag("could not tell"), what, ...(command ? [asking(command)] : [])),
        ),
        ...limits.map((limit) => element("p", "hint", `The limit of ${limit} was reached, and the rest was left out.`)),
    ];
}
