"""Training on a long text as a whole, in bounded memory.

The logits of its windows are pooled before the loss. A text that one pass cannot hold is first run
without gradients, and each pass then takes the windows that it lacks as constants.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from bernie.data.backend import Runner
from bernie.data.batch import TASK, Floats, LongText, Sequence, Target, split_evenly
from bernie.nn.hardware import on_device


def long_text_of(sequence: Sequence) -> LongText | None:
    target = sequence.targets.get(TASK)
    return target.window_of[0] if target and target.window_of else None


def long_texts(sequences: list[Sequence]) -> dict[LongText, list[Sequence]]:
    """The windows of each, in order."""
    texts: dict[LongText, list[Sequence]] = {}
    for sequence in sequences:
        if text := long_text_of(sequence):
            texts.setdefault(text, []).append(sequence)
    return texts


def oversized(sequences: list[Sequence], budget: int) -> dict[LongText, list[Sequence]]:
    """The long texts that one pass of `budget` tokens cannot hold."""
    texts = long_texts(sequences).items()
    return {text: windows for text, windows in texts if sum(map(len, windows)) > budget}


def split_into_passes(sequences: list[Sequence], budget: int) -> list[list[Sequence]]:
    """A long text stays in one pass, unless it is oversized."""
    spread = oversized(sequences, budget)
    together: dict[object, list[Sequence]] = {}
    for number, sequence in enumerate(sequences):
        text = long_text_of(sequence)
        together.setdefault(number if not text or text in spread else text, []).append(sequence)
    groups = list(together.values())
    lengths = np.array([sum(map(len, group)) for group in groups])
    return [[s for i in part for s in groups[i]] for part in split_evenly(lengths, budget)]


def window_logits(texts: dict[LongText, list[Sequence]], runner: Runner) -> dict[LongText, Floats]:
    """[windows, outputs] for each text, from a pass that keeps no activations."""
    unlabelled = [
        replace(window, targets={TASK: Target(window.targets[TASK].positions)})
        for windows in texts.values()
        for window in windows
    ]
    rows = iter(runner.run(unlabelled, TASK))
    return {text: np.concatenate([next(rows) for _ in own]) for text, own in texts.items()}


def pooled(
    logits: Tensor,
    sequences: list[Sequence],
    known: dict[LongText, Floats],
    sharpness: tuple[float, ...],
    centred: bool,
) -> Tensor:
    """`tasks.whole_text.pool_windows` with gradients. `logits` has a row for each sequence.

    Each window gets its whole text's logits, so that the usual loss is the text's. The gradients of
    the passes that share a text add up to those of one pass.
    """
    places = (sequence.targets[TASK].window_of for sequence in sequences)
    windows = [(row, *place) for row, place in enumerate(places) if place]
    if not windows:
        return logits
    here: dict[LongText, list[int]] = {}
    for _, text, window in windows:
        here.setdefault(text, []).append(window)
    numbers = {text: number for number, text in enumerate(here)}
    tensor = partial(on_device, device=logits.device)

    rows = tensor(np.array([row for row, _, _ in windows]))
    values = [logits.index_select(0, rows)]
    owners = [numbers[text] for _, text, _ in windows]
    shares = [text.shares[window] for _, text, window in windows]
    for text, own in here.items():
        if absent := np.delete(text.shares, own).tolist():
            values.append(tensor(np.delete(known[text], own, 0)))
            owners += [numbers[text]] * len(absent)
            shares += absent
    value, owner = torch.cat(values), tensor(np.array(owners))
    share = tensor(np.array(shares, np.float32))[:, None]

    if centred:
        value = value - value.mean(1, keepdim=True)
    scores = tensor(np.array(sharpness, np.float32)) * value
    zeros = value.new_zeros(len(here), value.shape[1])
    index = owner[:, None].expand_as(scores)
    highest = zeros.scatter_reduce(0, index, scores.detach(), "amax", include_self=False)
    weights = share * (scores - highest[owner]).exp()
    result = zeros.index_add(0, owner, weights * value) / zeros.index_add(0, owner, weights)

    # The loss weighs each window by its share, but the gradient is owed in full.
    owner, share = owner[: len(rows)], share[: len(rows)]
    present = zeros[:, :1].index_add(0, owner, share)
    result = result.detach() + (result - result.detach()) / present
    return logits.index_copy(0, rows, result.index_select(0, owner))
