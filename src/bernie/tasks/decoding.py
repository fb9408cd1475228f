"""How the next token is chosen: greedily, by sampling, or by beam search."""

from collections.abc import Iterator

import numpy as np

from bernie.data.backend import Backend, Decoder
from bernie.data.batch import Floats, Sequence
from bernie.data.tokenizer import Tokenizer
from bernie.options import DecodeOptions
from bernie.tasks.metrics import highest, log_softmax

ROWS = 32  # that any decoder takes, beams included


class Search:
    """`[SEP]` ends a text. Other special tokens and unused entries are never chosen."""

    def __init__(
        self, backend: Backend, tokenizer: Tokenizer, options: DecodeOptions, limit: int
    ) -> None:
        self.backend, self.options, self.end = backend, options, tokenizer.sep
        self.limit = options.max_new_tokens or limit
        self.banned = np.full(len(tokenizer), -np.inf, dtype=np.float32)
        self.banned[[*tokenizer.ordinary_ids, tokenizer.sep]] = 0

    def complete(self, prompts: list[Sequence]) -> list[list[int]]:
        outputs: list[list[int]] = [[] for _ in prompts]
        for number, token in self.stream(prompts):
            outputs[number].append(token)
        return outputs

    def stream(self, prompts: list[Sequence]) -> Iterator[tuple[int, int]]:
        """The number of a prompt and its next token. Beam search knows none until it ends."""
        beams = self.options.beams
        rows = ROWS if len(prompts) * beams <= ROWS else self.backend.decoder(1).capacity
        size = max(1, rows // beams)
        order = sorted(range(len(prompts)), key=lambda number: len(prompts[number]))
        for first in range(0, len(prompts), size):
            owners = order[first : first + size]
            decoder = self.backend.decoder(len(owners))
            logits = decoder.read_all([prompts[owner] for owner in owners])
            yield from (self._beams if beams > 1 else self._single)(decoder, logits, owners)

    def _single(
        self, decoder: Decoder, logits: Floats, owners: list[int]
    ) -> Iterator[tuple[int, int]]:
        # A generator for each prompt, so that its text does not depend on its batch mates.
        generators = {owner: np.random.default_rng([self.options.seed, owner]) for owner in owners}
        for step in range(1, self.limit + 1):
            if self.options.samples:
                rows = zip(logits + self.banned, owners, strict=True)
                tokens = np.array([self._sample(row, generators[owner]) for row, owner in rows])
            else:
                tokens = logits.argmax(1)
                if len(again := self.banned[tokens].nonzero()[0]):  # rare, so not masked first
                    tokens[again] = (logits[again] + self.banned).argmax(1)
            alive = np.flatnonzero(tokens != self.end)
            if len(alive) < len(owners):
                owners, tokens = [owners[row] for row in alive], tokens[alive]
                decoder.select(alive)
            yield from zip(owners, tokens.tolist(), strict=True)
            if not owners or step == self.limit:
                return
            logits = decoder.step(tokens)

    def _sample(self, logits: Floats, generator: np.random.Generator) -> int:
        options = self.options
        order = (
            highest(logits, options.top_k or len(logits))
            if options.top_k or options.top_p
            else np.arange(len(logits))
        )
        gaps = logits[order].astype(np.float64) - logits.max()
        mass = np.cumsum(np.exp(gaps / (options.temperature or 1.0)))
        if options.top_p:
            mass = mass[: np.searchsorted(mass, options.top_p * mass[-1]) + 1]
        return int(order[np.searchsorted(mass, generator.random() * mass[-1], "right")])

    def _beams(
        self, decoder: Decoder, logits: Floats, owners: list[int]
    ) -> Iterator[tuple[int, int]]:
        """The text with the best mean log probability. A beam that ends gives up its place."""
        texts: list[list[int]] = [[] for _ in owners]
        totals, whose = np.zeros(len(owners)), np.array(owners)
        ended: dict[int, list[tuple[float, list[int]]]] = {owner: [] for owner in owners}
        for step in range(1, self.limit + 1):
            scores = totals[:, None] + log_softmax(logits + self.banned)
            going_on = []
            for owner in dict.fromkeys(whose.tolist()):
                rows = np.flatnonzero(whose == owner)
                for choice in highest(scores[rows].ravel(), self.options.beams - len(ended[owner])):
                    row, token = rows[choice // scores.shape[1]], int(choice % scores.shape[1])
                    if token == self.end or step == self.limit:
                        text = texts[row] + [token] * (token != self.end)
                        ended[owner].append((scores[row, token] / step, text))
                    elif scores[row, token] > -np.inf:
                        going_on.append((row, token))
            if not going_on:
                break
            sources, tokens = np.transpose(going_on)
            texts = [texts[row] + [token] for row, token in going_on]
            totals, whose = scores[sources, tokens], whose[sources]
            decoder.select(sources)
            logits = decoder.step(tokens)
        for owner in owners:
            yield from ((owner, token) for token in max(ended[owner])[1])
