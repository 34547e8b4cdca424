// The top of the page. The findings arrive as finished sentences.

const TOPICS = {
  accuracy: "How well it imputes",
  ranking: "What did best",
  cutoff: "Which variants to keep",
  strata: "For whom it imputes worse",
  ancestry: "Local ancestry",
  caution: "What deserves distrust",
};

function renderClassTiles(run) {
  const renderTile = (row) => {
    const { name, range, color } = MAF_CLASSES.find(({ key }) => key === row.maf_class);
    const others = ["r2", "concordance", "reported"]
      .filter((statistic) => statistic !== run.statistic && row[statistic] !== null)
      .map((statistic) => {
        const title = statistic === "reported" ? run.reported_name : getColumnTitle(statistic);
        return `${title} ${row[statistic].toFixed(2)}`;
      });
    const card = createElement(
      "div",
      { className: "card tile" },
      createElement("h3", {}, `${name} `, createElement("span", {}, range)),
      createElement("strong", {}, row[run.statistic]?.toFixed(2) ?? "–"),
      createElement(
        "span",
        {},
        `mean ${run.measure} of ${formatValue(row.imputed_variants)} variants`,
      ),
      createElement("p", {}, others.join(" · ")),
    );
    card.style.setProperty("--tile", color);
    return card;
  };
  return createElement(
    "div",
    { className: "tiles wide" },
    getRows(run.tables.accuracy).map(renderTile),
  );
}

/** Whether a result of `experiment` is shown beside `run`: its own, or one with no run to choose. */
function isShownWithRun(report, run, experiment) {
  return (
    experiment === run?.experiment || !report.runs.some((other) => other.experiment === experiment)
  );
}

function renderFinding({ topic, headline, details, command }, scope) {
  const label = createElement("div", { className: "topic" }, TOPICS[topic]);
  const heading = [
    label,
    createElement("h3", {}, headline),
    scope && createElement("p", {}, scope),
  ];
  const body = details.map((text) => createElement("p", {}, text));
  if (command) body.push(createElement("pre", { className: "command" }, command));
  const columns = [heading, body].map((children) => createElement("div", {}, children));
  return createElement("article", { className: `finding ${topic}` }, columns);
}

/**
 * The findings about the chosen run, or about no single one, with its grave cautions above all else.
 * The grave cautions and accuracy by ancestry of its experiment's other runs are shown too, labelled.
 */
function renderFindings(report, run) {
  const isAbout = (subject, { runs, experiment }) =>
    runs.length === 0 ? isShownWithRun(report, run, experiment) : runs.includes(subject?.label);
  const isOfExperiment = (finding) =>
    report.runs.some((other) => other.experiment === run.experiment && isAbout(other, finding));
  const runWithTracts = findRunWithTracts(report, run);
  const isCritical = (finding) => finding.grave && isAbout(run, finding);
  const isShown = (finding) =>
    (finding.grave && isOfExperiment(finding)) ||
    isAbout(finding.kind.endsWith("ancestry_gap") ? runWithTracts : run, finding);
  const renderScopedFinding = (finding) =>
    renderFinding(finding, !isAbout(run, finding) && `In ${finding.runs.join("; ")}`);
  const renderCard = (findings) =>
    findings.length > 0 &&
    createElement("div", { className: "card wide findings" }, findings.map(renderScopedFinding));
  const others = report.findings.filter((finding) => isShown(finding) && !isCritical(finding));
  const hasClassMeans =
    !run?.tables.pooled_accuracy &&
    getRows(run?.tables.accuracy).some((row) => row[run.statistic] !== null);
  return [
    renderCard(report.findings.filter(isCritical)),
    hasClassMeans && renderClassTiles(run),
    renderCard(
      Object.keys(TOPICS).flatMap((topic) => others.filter((finding) => finding.topic === topic)),
    ),
  ];
}
