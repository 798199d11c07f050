import type { Scores } from "../../api/types";

export const STANDARD_TRIALS = "standard trials";

type PartLabels = Record<string, string>;

export const getPartLabel = (name: string, labels: PartLabels) =>
  Object.hasOwn(labels, name) ? labels[name] : name;

export function formatTotalScore(scores: Scores) {
  const sumField = (key: "successes" | "episodes") =>
    Object.values(scores).reduce((total, score) => total + score[key], 0);
  return `${sumField("successes")} of ${sumField("episodes")}`;
}

export function ScoreList({ scores, partLabels }: { scores: Scores; partLabels: PartLabels }) {
  return (
    <ul className="scores">
      {Object.entries(scores).map(([part, { successes, episodes }]) => (
        <li key={part}>
          <span className="muted">{getPartLabel(part, partLabels)}</span> {successes}/{episodes}
        </li>
      ))}
    </ul>
  );
}
