"""What `interfaces.py` times beside Bernie: transformers as a function, a command and a server.

    python benchmarks/interfaces_peer.py FEATURE FOLDER [FILE]

Batches are sorted by length, long texts take windows, and results have the fields of Bernie's.
Without FILE it serves on a free loopback port.
"""

import json
import re
import socket
import sys
from pathlib import Path

import numpy as np
import torch
import transformers

WINDOW, BATCH_TOKENS, NEW_TOKENS = 512, 2048, 32
DTYPE = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
KINDS = {"tag": "TokenClassification", "qa": "QuestionAnswering", "fill-mask": "MaskedLM"}

transformers.logging.disable_progress_bar()
transformers.logging.set_verbosity_error()


class Peer:
    def __init__(self, feature, folder):
        self.feature = feature
        self.answer = torch.inference_mode()(getattr(self, feature.replace("-", "_")))
        if feature == "embed":
            from sentence_transformers import SentenceTransformer

            self.model = SentenceTransformer(str(folder), device="cpu").to(DTYPE)
            self.model.max_seq_length = WINDOW
            self.tokenizer = self.model.tokenizer
            return
        folder = Path(folder) / "gpt2" if feature == "generate" else folder
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        if feature == "generate":
            self.model = transformers.GPT2LMHeadModel.from_pretrained(folder)
        else:
            kind = KINDS.get(feature, "SequenceClassification")
            self.model = getattr(transformers, f"AutoModelFor{kind}").from_pretrained(folder)
        self.model.to(DTYPE)
        self.labels = list(self.model.config.id2label.values())

    def windows(self, texts, pairs=None, stride=0):
        cut = {"truncation": "only_second" if pairs else True, "max_length": WINDOW}
        found = self.tokenizer(texts, pairs, stride=stride, return_overflowing_tokens=True, **cut)
        return found.encodings, found["overflow_to_sample_mapping"]

    def logits(self, windows):
        order, rows = sorted(range(len(windows)), key=lambda i: -len(windows[i])), {}
        while order:
            longest = len(windows[order[0]])
            batch, order = order[: BATCH_TOKENS // longest], order[BATCH_TOKENS // longest :]
            inputs = np.zeros((3, len(batch), longest), np.int64)
            for row, own in enumerate(windows[i] for i in batch):
                inputs[:, row, : len(own)] = own.ids, own.attention_mask, own.type_ids
            output = self.model(*torch.from_numpy(inputs)).to_tuple()
            rows.update(
                zip(
                    batch,
                    (torch.stack(output, 1) if output[1:] else output[0]).float().numpy(),
                    strict=True,
                )
            )
        return [rows[i] for i in range(len(windows))]

    def pooled(self, texts, pairs=None):
        windows, owners = self.windows(texts, pairs)
        sums = np.add.reduceat(self.logits(windows), np.searchsorted(owners, range(len(texts))))
        return torch.from_numpy(sums / np.bincount(owners)[:, None])

    def scores(self, chances):
        return [dict(zip(self.labels, row, strict=True)) for row in chances.tolist()]

    def classify(self, texts, pairs=None):
        chances = self.pooled(texts, pairs).softmax(1)
        rows = zip(*(part.tolist() for part in chances.max(1)), self.scores(chances), strict=True)
        return [{"label": self.labels[i], "score": top, "scores": every} for top, i, every in rows]

    def multilabel(self, texts):
        rows = self.scores(self.pooled(texts).sigmoid())
        return [{"labels": [x for x, p in row.items() if p > 0.5], "scores": row} for row in rows]

    def regress(self, texts):
        return [{"value": value} for value in self.pooled(texts)[:, 0].tolist()]

    def rank(self, records):
        if "pair" in records[0]:
            return self.classify([r["text"] for r in records], [r["pair"] for r in records])
        (record,) = records
        parts = list(re.finditer(r"[^\n]+?(?:[。！？]|[.!?] |$)", record["context"], re.MULTILINE))
        scores = self.pooled([record["question"]] * len(parts), [p[0] for p in parts]).softmax(1)
        rows = zip(parts, scores[:, 1].tolist(), strict=True)
        found = [{"text": p[0], "start": p.start(), "end": p.end(), "score": s} for p, s in rows]
        return [{"sentences": sorted(found, key=lambda sentence: -sentence["score"])}]

    def tag(self, texts):
        """Each word's likeliest tag, with no search for a valid path."""
        windows, owners = self.windows(texts, stride=WINDOW // 4)
        results, reached = [{"entities": []} for _ in texts], [0] * len(texts)
        for window, owner, logits in zip(windows, owners, self.logits(windows), strict=True):
            scores, tags = (part.tolist() for part in torch.from_numpy(logits).softmax(1).max(1))
            found, kind, last = results[owner]["entities"], "", None
            tokens = zip(window.word_ids, window.offsets, tags, scores, strict=False)
            for word, (start, end), tag, score in tokens:
                if word is None or start < reached[owner]:
                    continue
                label = self.labels[tag]
                if word != last and label != f"I-{kind}" and (kind := label[2:]):
                    found.append({"type": kind, "start": start, "score": score})
                if kind:
                    found[-1] |= {"end": end, "text": texts[owner][found[-1]["start"] : end]}
                last, reached[owner] = word, end
        return results

    def qa(self, records):
        contexts = [record["context"] for record in records]
        windows, owners = self.windows([record["question"] for record in records], contexts, 128)
        results = [{"score": -1.0} for _ in records]
        for window, owner, logits in zip(windows, owners, self.logits(windows), strict=True):
            first = window.type_ids.index(1)
            odds = np.exp(logits[:, first : len(window) - 1])
            starts, ends = odds / odds.sum(1, keepdims=True)
            reach = np.minimum(np.arange(len(ends))[:, None] + np.arange(30), len(ends) - 1)
            at, length = divmod(int((joint := starts[:, None] * ends[reach]).argmax()), 30)
            if (score := float(joint[at, length])) > results[owner]["score"]:
                offsets = window.offsets
                start, end = offsets[first + at][0], offsets[first + reach[at, length]][1]
                answer = contexts[owner][start:end]
                results[owner] = {"answer": answer, "start": start, "end": end, "score": score}
        return results

    def embed(self, texts):
        """sentence-transformers would cut a long text short, so it gets the windows."""
        if len(texts[0]) < WINDOW * 4:
            return self.model.encode(texts, batch_size=32)
        parts = [texts[0][w.offsets[1][0] : w.offsets[-2][1]] for w in self.windows(texts)[0]]
        return self.model.encode(parts).mean(0, keepdims=True)

    def fill_mask(self, texts):
        mask = self.tokenizer.mask_token_id
        windows = [window for window in self.windows(texts)[0] if mask in window.ids]
        masks = []
        for window, logits in zip(windows, self.logits(windows), strict=True):
            best = torch.from_numpy(logits[np.flatnonzero(np.equal(window.ids, mask))])
            for scores, ids in zip(
                *(part.tolist() for part in best.softmax(1).topk(5)), strict=True
            ):
                tokens = zip(self.tokenizer.convert_ids_to_tokens(ids), scores, strict=True)
                masks.append({"candidates": [{"token": t, "score": s} for t, s in tokens]})
        return [{"masks": masks}]

    def generate(self, texts):
        padding = {"padding": True, "padding_side": "left", "return_token_type_ids": False}
        inputs = self.tokenizer(texts, return_tensors="pt", **padding)
        ids = self.model.generate(**inputs, max_new_tokens=NEW_TOKENS, pad_token_id=0)
        return self.tokenizer.batch_decode(ids[:, -NEW_TOKENS:])

    def plain(self, records):
        results = self.answer(records)
        return [{"embedding": v} for v in results.tolist()] if self.feature == "embed" else results


def serve(peer):
    import uvicorn
    from fastapi import FastAPI, Request
    from fastapi.responses import JSONResponse

    app = FastAPI()

    @app.post("/{route}")
    async def answer(request: Request):
        body = await request.json()
        return JSONResponse({"results": peer.plain(body.get("inputs") or [body["text"]])})

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Serving on http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=75)).run([listener])


def main(feature, folder, file=None):
    peer = Peer(feature, folder)
    if file is None:
        return serve(peer)
    with Path(file).open(encoding="utf-8") as lines:
        for result in peer.plain(list(map(json.loads, lines))):
            print(json.dumps(result, ensure_ascii=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
