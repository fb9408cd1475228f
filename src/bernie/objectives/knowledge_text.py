"""ERNIE 3.0's universal knowledge-text prediction."""

from typing import Annotated

import numpy as np
from pydantic import Field

from bernie.data.batch import MLM, RELATION, Head, Ints
from bernie.objectives.base import Objective, Unserved
from bernie.objectives.examples import NO_LABEL, Examples
from bernie.objectives.masking import RATE, Masker, Rate
from bernie.objectives.text import starts_unit


class KnowledgeText(Objective):
    """`head relation tail [SEP] sentence`: predict either the relation or words of the sentence.

    Sun et al. 2021, "ERNIE 3.0". The sentence mentions both ends of the triple. The paper gives
    no ratio; here each mode has half. It masks each token of the relation, so that their number
    gives the relation away. Here one [MASK] stands for it, and a head picks among the relations.
    """

    needs = "triples"
    takes_token_losses = False
    types = 2

    def prepare(
        self, rate: Rate = RATE, relation_share: Annotated[float, Field(ge=0, le=1)] = 0.5
    ) -> None:
        text, facts = self.side.text, self.side.sources.facts
        self.masker, self.relation_share = Masker(self.tokenizer, rate), relation_share
        self.classes = facts.relations
        sentences, triples = facts.mentions[:, 0], facts.triples[facts.mentions[:, 1]]
        entities = np.array([len(ids) for ids in facts.entity_ids])
        relations = np.array([max(1, len(ids)) for ids in facts.relation_ids])
        sizes = entities[triples[:, ::2]].sum(1) + relations[triples[:, 1]] + text.length(sentences)
        documents = np.searchsorted(text.document_starts, sentences, "right") - 1
        self.mentions = facts.mentions[np.isin(documents, text.documents) & (sizes <= text.room(2))]
        if not len(self.mentions):
            raise Unserved("a sentence that mentions a triple and fits the window beside it")

    @property
    def head(self) -> str:
        return RELATION

    @property
    def heads(self) -> dict[str, Head]:
        return {RELATION: Head("token", len(self.classes)), MLM: Head("vocabulary")}

    def __len__(self) -> int:
        return len(self.mentions)

    def examples(self, items: Ints, rng: np.random.Generator) -> Examples:
        text, facts = self.side.text, self.side.sources.facts
        sentences, triples = self.mentions[items, 0], facts.triples[self.mentions[items, 1]]
        asked = rng.random(len(items)) < self.relation_share
        parts, offsets = [], []
        for (head, relation, tail), sentence, ask in zip(triples, sentences, asked, strict=True):
            middle = [self.tokenizer.mask] if ask else facts.relation_ids[relation]
            triple = np.concatenate([facts.entity_ids[head], middle, facts.entity_ids[tail]])
            source = np.arange(text.starts[sentence], text.starts[sentence + 1])
            parts += [triple, text.ids[source]]
            offsets += [np.full(len(triple), -1), source]
        ends = np.cumsum([len(part) for part in parts])
        starts = np.append(0, ends[:-1])
        examples = Examples.join(
            self.tokenizer, np.concatenate(parts), starts.reshape(-1, 2), ends.reshape(-1, 2)
        )
        # Only sentences beside a visible relation count as text, which is what masking takes.
        open_to_masking = examples.is_text & ~asked[examples.owners]
        examples.offsets = np.where(open_to_masking, np.concatenate(offsets)[examples.offsets], -1)
        labels = examples.token_labels[RELATION] = np.full_like(examples.tokens, NO_LABEL)
        labels[examples.tokens == self.tokenizer.mask] = triples[asked, 1]
        if not asked.all():
            opens = starts_unit(text.flags[examples.offsets])
            examples.token_labels[MLM] = self.masker(examples, opens, None, rng)
        return examples
