"""Knowledge masking against token masking at equal tokens, on Chinese news.

Both arms see the same windows in the same order. They are scored on held-out entities that are
hidden whole, on both kinds of masked-LM loss, and on Resume NER after fine-tuning.
"""

from collections import defaultdict

import numpy as np
from pretraining_common import Run, parser, print_spread, recipe_of

import bernie
from bernie.data.batch import MLM
from bernie.data.corpus import ENTITY_START, IN_ENTITY
from bernie.errors import note
from bernie.objectives import NO_LABEL
from bernie.objectives.knowledge_mask import KnowledgeMask
from bernie.objectives.sources import Side
from bernie.objectives.token_mask import TokenMask

ARMS = {"token-mask": TokenMask, "knowledge-mask": KnowledgeMask}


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


def main():
    options = parser(__doc__, steps=1800, seeds=3)
    options.add_argument("--finetune-steps", type=int, default=720)
    flags, results = options.parse_args(), defaultdict(list)
    lists = ("diming", "lishimingren", "caijing", "law")
    data = {
        "lexicon": [flags.data / "thuocl" / f"THUOCL_{name}.txt" for name in lists],
        "phrases": flags.data / "thuocl" / "THUOCL_chengyu.txt",
    }
    train, dev, test = (flags.data / f"resume-ner/{n}.char.bmes" for n in ("train", "dev", "test"))
    for seed in range(flags.seeds):
        for arm in ARMS:
            run = Run(flags, recipe_of([arm]), flags.data / "cctv-news", seed, **data)
            side = Side(run.curriculum.sources, held_out=True)
            scores = {"tokens": run.tokens} | entity_cloze(run.model, side.text, flags.held_out)
            for name, kind in ARMS.items():
                examples = kind(name, side).draw(0, flags.held_out, 0, np.random.default_rng(0))
                measured = run.model.backend.measure(examples.sequences(0))
                scores[f"held-out {name} loss"] = measured[MLM]["loss"]
            settings = {"steps": flags.finetune_steps, "seed": seed, "device": flags.device}
            out = run.folder.with_name("tagger")
            tagger = bernie.finetune(train, dev=dev, model=run.folder, out=out, **settings)
            scores["Resume NER test F1"] = tagger.evaluate(test)["f1"]
            results[arm].append(scores)
            note(f"Result of {arm}, seed {seed}: {scores}")
    print_spread(results)


if __name__ == "__main__":
    main()
