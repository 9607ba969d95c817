"""Fits one `Network` by Adam, in NumPy."""

import numpy as np

from ls_consensus.kinds.text.network import Network

_BATCH = 1024
_RATE = 0.007


def train(features, target, *, units, epochs, group=None, weight=None, decay=0.02, seed=0):
    """`features` and the arrays are lists with an entry for each project.

    Without `group` the loss is logistic. With it, cases of one group are rivals in a softmax
    beside a fixed score of 0, and at most one of them is the target.
    """
    names = tuple(features[0])
    inputs = np.empty((sum(map(len, target)), len(names)), dtype=np.float32)
    for column, name in enumerate(names):
        inputs[:, column] = np.concatenate([part[name] for part in features])
    target = np.concatenate(target).astype(np.float32)
    weight = np.ones_like(target) if weight is None else np.concatenate(weight).astype(np.float32)
    weight /= weight.mean()
    opens = np.ones(len(target), dtype=bool)
    if group is not None:
        opens = np.concatenate([np.diff(part, prepend=-1) != 0 for part in group])
    low, high = inputs.min(axis=0), inputs.max(axis=0)
    mean, spread = inputs.mean(axis=0, dtype=float), inputs.std(axis=0, dtype=float) + 1e-6
    inputs -= mean
    inputs /= spread
    hidden, hidden_bias, output, linear, bias = _descend(
        inputs, target, weight, np.flatnonzero(opens), units, epochs, decay, np.random.default_rng(seed)
    )
    hidden, linear = hidden.T / spread, linear / spread
    return Network(
        names,
        low.astype(float),
        high.astype(float),
        hidden,
        hidden_bias - hidden @ mean,
        output.astype(float),
        linear,
        bias - linear @ mean,
    )


def _descend(inputs, target, weight, firsts, units, epochs, decay, random):
    width = inputs.shape[1]
    sizes = np.diff(firsts, append=len(target))
    initial = (
        random.normal(0, width**-0.5, (width, units)),
        np.zeros(units),
        random.normal(0, 0.1, units),
        np.zeros(width),
        np.zeros(1),
    )
    parameters = [part.astype(np.float32) for part in initial]
    means, squares = ([np.zeros_like(part) for part in parameters] for _ in range(2))
    batches = max(1, len(target) // _BATCH)
    step = 0
    for _ in range(epochs):
        for groups in np.array_split(random.permutation(len(firsts)), batches):
            member = np.repeat(np.arange(len(groups)), sizes[groups])
            cases = (
                np.arange(len(member)) + (firsts[groups] - np.cumsum(sizes[groups]) + sizes[groups])[member]
            )
            gradients = _gradients(parameters, inputs[cases], target[cases], weight[cases], member)
            step += 1
            rate = _RATE * min(step / 100, 1) * (1 - step / (epochs * batches + 1))
            for part, gradient, mean, square in zip(parameters, gradients, means, squares, strict=True):
                mean += 0.1 * (gradient - mean)
                square += max(0.01, 1 / step) * (gradient**2 - square)
                part -= rate * (mean / (np.sqrt(square) + 1e-8) + decay * part)
    return parameters


def _gradients(parameters, inputs, target, weight, member):
    hidden, hidden_bias, output, linear, bias = parameters
    units = np.maximum(inputs @ hidden + hidden_bias, 0)
    odds = np.exp(np.clip(units @ output + inputs @ linear + bias, -30, 30))
    slope = (weight * (odds / (1 + np.bincount(member, odds))[member] - target) / len(target)).astype(
        np.float32
    )
    back = (units > 0) * slope[:, None] * output
    return inputs.T @ back, back.sum(axis=0), slope @ units, slope @ inputs, slope.sum(keepdims=True)
