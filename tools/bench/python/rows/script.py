"""A plain script that uses each operation about once, so that its first run is nearly all compiling."""

from row import Array, Library, Row


def survey(xp: Library, table: Array, weights: Array) -> tuple[Array, ...]:
    """Clean a table of measurements, fit a logistic model to it, and describe the fit."""
    table = xp.where(xp.abs(table) > 3, 0.0, table)
    features = (table - xp.mean(table, axis=0)) / xp.std(table, axis=0)
    labels = xp.where(features[:, 0] + 0.5 * features[:, 1] ** 2 > 0.5, xp.ones_like(table[:, 0]), 0.0)
    count = features.shape[0]
    for _ in range(5):
        chances = 1 / (1 + xp.exp(-(features @ weights)))
        gradient = features.T @ (chances - labels) / count
        weights = weights - 0.5 * gradient
    chances = xp.clip(chances, 1e-6, 1 - 1e-6)
    loss = -xp.mean(labels * xp.log(chances) + (1 - labels) * xp.log1p(-chances))
    right = (chances > 0.5) == (labels > 0.5)
    accuracy = int(xp.count_nonzero(right)) / count
    mistakes = features[~right]
    typical_mistake = xp.sqrt(xp.sum(mistakes * mistakes, axis=1))
    ranked = xp.sort(chances)
    quartiles = ranked[count // 4 :: count // 4]
    gaps = ranked[1:] - ranked[:-1]
    strongest = xp.argmax(xp.abs(weights))
    column = features[:, int(strongest)]
    span = xp.max(column) - xp.min(column)
    scaled = (column - xp.min(column)) / span
    smooth = (xp.roll(scaled, 1) + scaled + xp.roll(scaled, -1)) / 3
    smooth[:10] = 0
    correlations = features.T @ features / count
    summary = xp.stack([loss * accuracy, xp.max(gaps), xp.mean(typical_mistake), xp.var(smooth)])
    return weights, quartiles, correlations, summary


ROWS = [
    Row(
        "survey",
        survey,
        lambda draw: [draw.normal((draw.size(100_000, 2000), 8), "float64"), draw.normal(8, "float64")],
        without=("PyTorch", "torch.compile", "jax.jit"),
    )
]
