"""A plain GPLinker (Su 2022) on transformers, for `extraction_speed.py`. It imports no Bernie.

Batches are padded. Three GlobalPointers score every pair of tokens: one for subjects and objects,
one for their first tokens under each predicate, and one for their last.
"""

import numpy as np
import torch
import transformers
from torch import nn

WIDTH, FAR = 64, 1e12


class GlobalPointer(nn.Module):
    def __init__(self, hidden, types, spans):
        super().__init__()
        self.dense, self.spans = nn.Linear(hidden, types * 2 * WIDTH), spans

    def forward(self, states, mask):
        """[batch, types, length, length]."""
        query, key = self.dense(states).unflatten(-1, (-1, 2, WIDTH)).permute(3, 0, 2, 1, 4)
        real = mask[:, None, :, None] & mask[:, None, None, :]
        if self.spans:
            query, key, real = rotated(query), rotated(key), real.triu()
        return (query @ key.mT / WIDTH**0.5).masked_fill(~real, -FAR)


def rotated(vectors):
    angles = torch.arange(vectors.shape[2])[:, None] * 1e4 ** (-torch.arange(0, WIDTH, 2) / WIDTH)
    (x, y), cos, sin = vectors.chunk(2, -1), angles.cos(), angles.sin()
    return torch.cat([x * cos - y * sin, x * sin + y * cos], -1)


def multilabel_loss(scores, cells):
    """The multi-label categorical cross-entropy. `cells` lists the gold ones."""
    gold = tuple(torch.tensor(sorted(set(cells)), dtype=torch.long).view(-1, 4).T)
    others = scores.index_put(gold, scores.new_tensor(-FAR))
    wrong = nn.functional.softplus(others.flatten(2).logsumexp(2))
    right = torch.zeros_like(wrong).index_put(gold[:2], (-scores[gold]).exp(), accumulate=True)
    return (wrong + right.log1p()).sum(1).mean()


class GPLinker(nn.Module):
    def __init__(self, model, predicates, lr):
        super().__init__()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(model)
        self.encoder = transformers.AutoModel.from_pretrained(model, add_pooling_layer=False)
        hidden, types, self.predicates = (
            self.encoder.config.hidden_size,
            len(predicates),
            predicates,
        )
        shapes = (2, True), (types, False), (types, False)
        self.pointers = nn.ModuleList(GlobalPointer(hidden, *shape) for shape in shapes)
        self.optimizer = torch.optim.AdamW(self.parameters(), lr, fused=True)

    def forward(self, texts):
        batch = self.tokenizer(texts, padding=True, return_tensors="pt")
        states, mask = self.encoder(**batch).last_hidden_state, batch["attention_mask"].bool()
        return batch, [pointer(states, mask) for pointer in self.pointers]

    def step(self, rows):
        batch, scores = self.train()([row["text"] for row in rows])
        spans, firsts, lasts = [], [], []
        for n, row in enumerate(rows):
            for subject, predicate, object in row["triple_list"]:
                ends = [_tokens_of(own, row["text"], batch[n]) for own in (subject, object)]
                if None not in (*ends[0], *ends[1]):
                    type = self.predicates.index(predicate)
                    spans += [(n, role, *own) for role, own in enumerate(ends)]
                    firsts.append((n, type, ends[0][0], ends[1][0]))
                    lasts.append((n, type, ends[0][1], ends[1][1]))
        (sum(map(multilabel_loss, scores, (spans, firsts, lasts))) / 3).backward()
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        self.optimizer.step()
        self.optimizer.zero_grad()

    @torch.inference_mode()
    def predict(self, texts):
        """Each text's triples."""
        batch, scores = self.eval()(texts)
        found = []
        for n, (spans, firsts, lasts) in enumerate(
            zip(*(s.numpy() > 0 for s in scores), strict=True)
        ):
            places, text = batch[n].offsets, texts[n]
            subjects, objects = map(np.argwhere, spans)
            found.append(
                {
                    (
                        text[places[a][0] : places[b][1]],
                        self.predicates[type],
                        text[places[c][0] : places[d][1]],
                    )
                    for a, b in subjects
                    for c, d in objects
                    for type in np.flatnonzero(firsts[:, a, c] & lasts[:, b, d])
                }
            )
        return found


def _tokens_of(mention, text, encoding):
    if (start := text.find(mention)) < 0:
        return None, None
    return encoding.char_to_token(start), encoding.char_to_token(start + len(mention) - 1)
