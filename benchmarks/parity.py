"""How far Bernie's outputs are from transformers', in fp32 and on real weights.

    python benchmarks/parity.py [MODEL...]

Bernie runs all texts as one packed batch, and transformers one at a time. The longest is beyond
ModernBERT's local window and MPNet's last bucket. "Rounding" is how far transformers is from itself
in fp64, which is the least difference that another order of sums can be expected to keep.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers as hf

import bernie
from bernie.checkpoint.load import load_checkpoint
from bernie.checkpoint.save import save_checkpoint
from bernie.data.batch import HIDDEN, MLM, TASK, Target

MODELS = [
    "google-bert/bert-base-uncased",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/all-mpnet-base-v2",
    "answerdotai/ModernBERT-base",
]
STORY = (
    "The ferry left at dawn with forty passengers, two goats and a piano. By noon the fog had "
    "lifted, and the captain could see that the lighthouse was on the wrong side of the boat. "
    "Nobody minded much: the cook had made soup, a retired teacher was explaining the tides, and "
    "the goats had found the sheet music. They reached the island a little after six, where the "
    "mayor had been waiting since Tuesday with a speech about punctuality. It ran to nine pages. "
    "Halfway through it the rain began, so the piano was carried into the fish market, and there "
    "it has stayed. Visitors may play it on weekdays, provided that they buy a mackerel first. "
    "The harbour office keeps a list of those who have, going back to 1962, and will show it to "
    "anyone who asks politely and does not mention the lighthouse or the matter of the goats."
)
INPUTS = [
    ("The room was clean.",),
    ("Café au lait, s'il vous plaît! 🦩 北京的房间很干净。",),
    ("Who plays the piano?", "Visitors may play it on weekdays."),
    (STORY,),
]


def theirs(reference, sequences, head):
    """The output of each sequence."""
    results = []
    for sequence in sequences:
        inputs = {"input_ids": torch.tensor(sequence.ids[None]).long()}
        if sequence.type_ids.any():
            inputs["token_type_ids"] = torch.tensor(sequence.type_ids[None]).long()
        with torch.no_grad():
            output = reference(**inputs, output_hidden_states=True)
        results.append((output.hidden_states[-1] if head == HIDDEN else output.logits)[0].numpy())
    return results


def largest(ours, others):
    return max(np.abs(a - b).max() for a, b in zip(ours, others, strict=True))


def compare(name):
    model = bernie.load(name, precision="fp32", device="cpu")
    heads, tokenizer = model.spec.heads, hf.AutoTokenizer.from_pretrained(name)
    classes = {TASK: hf.AutoModelForSequenceClassification, MLM: hf.AutoModelForMaskedLM}
    own = [head for head in classes if head in heads][:1]
    auto = classes[own[0]] if own else hf.AutoModel
    encoded = ([tokens.ids for tokens in model.tokenizer.encode(list(texts))] for texts in INPUTS)
    sequences = list(map(model.tokenizer.join, encoded))
    assert [s.ids.tolist() for s in sequences] == [tokenizer(*texts).input_ids for texts in INPUTS]
    with tempfile.TemporaryDirectory() as folder:
        save_checkpoint(load_checkpoint(name), Path(folder))
        reference, saved = (auto.from_pretrained(source).eval() for source in (name, folder))
        exact = auto.from_pretrained(name, dtype=torch.float64).eval()
        for head in [HIDDEN, *own]:
            for sequence in sequences:
                sequence.targets = {head: Target(np.arange(1 if head == TASK else len(sequence)))}
            expected, true = theirs(reference, sequences, head), theirs(exact, sequences, head)
            ours, again = model.backend.run(sequences, head), theirs(saved, sequences, head)
            figures = [largest(other, expected) for other in (ours, true, again)]
            output = "last states" if head == HIDDEN else "logits"
            cells = [model.spec.family, name, output, *(f"{x:.1e}" for x in figures)]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    hf.logging.set_verbosity_error()
    hf.logging.disable_progress_bar()
    print("| Family | Model | Output | Difference | Rounding | Saved and reopened |")
    print("|---|---|---|---|---|---|")
    for name in sys.argv[1:] or MODELS:
        compare(name)
