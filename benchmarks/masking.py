"""Knowledge masking against token masking at equal tokens, on Chinese news.

All arms see the same windows in the same order. They are scored on held-out entities that are
hidden whole, on both kinds of masked-LM loss, and on Resume NER after fine-tuning.
"""

import numpy as np
from pretraining_common import Run, fine_tuned, parser, recipe_of, run_arms

from bernie.data.batch import MLM
from bernie.data.corpus import ENTITY_START, IN_ENTITY
from bernie.objectives import NO_LABEL
from bernie.objectives.knowledge_mask import KnowledgeMask
from bernie.objectives.sources import Side
from bernie.objectives.token_mask import TokenMask

ARMS = {
    "tokens": recipe_of(["token-mask"]),
    "knowledge": recipe_of(["knowledge-mask"]),
    "both in turn": recipe_of(["token-mask", "knowledge-mask"], schedule="joint"),
    "ernie-1.0": "stages = [{token-mask = 1}, {phrase-mask = 1}, {entity-mask = 1}]",
}


def entity_cloze(model, text, count):
    """Hide one entity of several tokens in each window. It is right only if every token is."""
    rng = np.random.default_rng(0)
    examples = text.window_examples(rng.permutation(len(text.windows))[:count])
    flags = text.flags[examples.offsets] * examples.is_text
    entities = np.cumsum(flags & ENTITY_START != 0) * (flags & IN_ENTITY != 0)
    hidden = np.zeros(len(entities), dtype=bool)
    for span in examples.spans():
        numbers, sizes = np.unique(entities[span], return_counts=True)
        if len(choices := numbers[(numbers > 0) & (sizes > 1)]):
            hidden[span] = entities[span] == rng.choice(choices)
    examples.inputs[hidden] = model.tokenizer.mask
    examples.token_labels[MLM] = np.where(hidden, examples.tokens, NO_LABEL)
    sequences = examples.sequences(0)
    outputs = zip(sequences, model.backend.run(sequences, MLM), strict=True)
    whole = [(logits.argmax(1) == s.targets[MLM].labels).all() for s, logits in outputs]
    return {
        "entity cloze, whole entity right": float(np.mean(whole)),
        "entity cloze, loss per token": model.backend.measure(sequences)[MLM]["loss"],
    }


def scores(flags, arm, seed):
    lists = ("diming", "lishimingren", "caijing", "law")
    data = {
        "lexicon": [flags.data / "thuocl" / f"THUOCL_{name}.txt" for name in lists],
        "phrases": flags.data / "thuocl" / "THUOCL_chengyu.txt",
    }
    run = Run(flags, ARMS[arm], flags.data / "cctv-news", seed, **data)
    side = Side(run.curriculum.sources, held_out=True)
    found = {"tokens": run.tokens} | entity_cloze(run.model, side.text, flags.held_out)
    for name, kind in (("token-mask", TokenMask), ("knowledge-mask", KnowledgeMask)):
        examples = kind(name, side).draw(0, flags.held_out, 0, np.random.default_rng(0))
        measured = run.model.backend.measure(examples.sequences(0))
        found[f"held-out {name} loss"] = measured[MLM]["loss"]
    return found | fine_tuned(run.folder, "Resume F1", flags.data, seed=seed, device=flags.device)


if __name__ == "__main__":
    run_arms(parser(__doc__, steps=4000, seeds=3).parse_args(), ARMS, scores)
