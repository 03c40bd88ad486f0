"""Train the classifier that tells lasting statements from passing ones, and write its weights.

python -m benchmarks.train_learner
"""

from collections import Counter

import numpy as np

from benchmarks.labelled import default_embedder, labelled
from sessions_app.language.classifier import DOUBTFUL, WEIGHTS_FILE, describe
from sessions_app.language.sentences import trim

PENALTY = 1.5
# A larger scale is a smaller penalty. A unit vector's entries are small to begin with, and a
# class of words says more about unseen sentences than one pair of words does.
SCALES = {"dimension": 4.0, "attribute": 2.0, "class": 1.5, "taste": 1.5, "pair": 0.7, "roles": 0.6}
FOLDS = 5
# Words alone let in more junk at the same odds, so that model is made more reluctant.
RELUCTANCE = 0.3


def fit(inputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """L2-penalised logistic regression, by Newton's method over the examples' span."""
    kernel = inputs @ inputs.T / PENALTY
    dual = np.zeros(len(labels))
    for _ in range(10):
        odds = 1 / (1 + np.exp(-kernel @ dual))
        curvature = (odds * (1 - odds))[:, None] * kernel + np.eye(len(labels))
        dual += np.linalg.solve(curvature, labels - odds - dual)
    return inputs.T @ dual / PENALTY


def train(
    title: str, rows: list[dict[str, float]], labels: np.ndarray, reluctance: float = 0
) -> dict[str, float]:
    seen = Counter(name for row in rows for name in row)
    names = sorted(name for name, count in seen.items() if count > 1)
    scale = np.array([SCALES.get(name.split()[0], 1.0) for name in names])
    inputs = np.array([[row.get(name, 0) for name in names] for row in rows]) * scale

    scores = np.zeros(len(labels))
    for fold in range(FOLDS):
        left_out = np.arange(len(labels)) % FOLDS == fold
        scores[left_out] = inputs[left_out] @ fit(inputs[~left_out], labels[~left_out])
    kept = scores - reluctance >= np.log(DOUBTFUL / (1 - DOUBTFUL))
    print(
        f"{title}, cross-validated: keeps {kept[labels == 1].mean():.1%} of lasting clauses "
        f"and {kept[labels == 0].mean():.1%} of passing ones"
    )
    weights = dict(zip(names, fit(inputs, labels) * scale, strict=True))
    weights["bias"] -= reluctance
    return weights


def main() -> None:
    lasting, passing = labelled("lasting_training"), labelled("passing_training")
    clauses = [trim(clause) for clause in lasting + passing]
    labels = np.array([1.0] * len(lasting) + [0.0] * len(passing))
    alone = train("Words alone", describe(clauses, None), labels, RELUCTANCE)
    both = train("With the embedder", describe(clauses, default_embedder()), labels)
    lines = [f"{name}\t{alone.get(name, 0):.2f}\t{weight:.2f}\n" for name, weight in both.items()]
    WEIGHTS_FILE.write_text("feature\twords alone\twith the embedder\n" + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
