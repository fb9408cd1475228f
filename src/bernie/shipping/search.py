"""Compression: the fastest model that can be found in time and stays within the accuracy budget."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from bernie.backends.openvino import FIRST, SECOND, OpenVinoBackend
from bernie.backends.quiet import import_quietly
from bernie.backends.torch import TorchBackend
from bernie.checkpoint.describe import Model
from bernie.checkpoint.load import Checkpoint, load_checkpoint
from bernie.checkpoint.publish import publish, require_free, write_description
from bernie.data.batch import TASK, Sequence
from bernie.data.readers import read_inputs, read_labelled
from bernie.data.text import StrPath
from bernie.errors import BernieError, note
from bernie.options import ReadOptions, RunOptions, require_positive, require_seed, split_options
from bernie.predictor import Predictor, load
from bernie.shipping.distil import distil, lessons, shallower
from bernie.shipping.judge import Judge, Trial
from bernie.shipping.quantize import quantize
from bernie.tasks import TASKS

LABELLING_SHARE = 0.25  # of the time that is left after int8


def compress(
    model: Model,
    train: Any,
    *,
    dev: Any,
    out: StrPath,
    max_drop: float = 0.01,
    time_budget: float = 30,
    unlabelled: Any = None,
    int8_only: bool = False,
    seed: int = 0,
    overwrite: bool = False,
    **options: Any,
) -> Predictor:
    """Save in `out` a faster model whose dev score is at most `max_drop` below that of `model`.

    `time_budget` is in minutes. `unlabelled` is further text for the students to learn from.
    """
    deadline = time.monotonic() + 60 * time_budget
    reading, running = split_options(options, ReadOptions, RunOptions)
    require_positive(time_budget=time_budget)
    require_seed(seed)
    if not 0 <= max_drop < 1:
        raise BernieError(
            f"--max-drop is a fraction, so 0.01 is one point. It cannot be {max_drop}."
        )
    import_quietly("nncf")
    folder = require_free(out, overwrite, "openvino")
    teacher = load_checkpoint(model)
    spec = teacher.spec
    if spec.task is None or TASK not in spec.heads:
        raise BernieError(
            f"{teacher.name} is not fine-tuned for an understanding task: it has no score to keep."
        )
    task = TASKS[spec.task.name](spec.task, teacher.tokenizer, spec.window(running.max_length))
    held, data = (
        read_labelled(source, reading, spec.task.name, pair=spec.task.pair, labels=spec.task.labels)
        for source in (dev, train)
    )
    task.check(held)
    records = data.records
    if unlabelled is not None:
        lines = isinstance(unlabelled, str | Path) and Path(unlabelled).suffix == ".txt"
        own = ReadOptions(encoding=reading.encoding) if lines else reading
        records += read_inputs(unlabelled, own, spec.task.name, pair=spec.task.pair)
    # A student is taught on raw text, where every word is read.
    texts = task.encode([replace(record, words=None) for record in records])
    sequences = [sequence for item in texts for sequence in item.sequences]

    original = TorchBackend.for_prediction(teacher, running)
    judge = Judge(task, held.records, original)
    search = _Search(teacher, judge, sequences, max_drop)
    if not int8_only:
        search.try_students(original, deadline, seed, running)
    best = search.best()

    def write(draft: Path) -> None:
        update = {"runtime": "openvino", "cascade": best.threshold, "max_length": task.window}
        write_description(
            spec.model_copy(update=update | {"heads": {TASK: spec.heads[TASK]}}),
            teacher.tokenizer,
            draft,
        )
        for name, graph in zip((FIRST, SECOND), best.graphs, strict=False):
            import_quietly("openvino").save_model(
                graph, draft / f"{name}.xml", compress_to_fp16=False
            )

    publish(folder, write)
    if best.threshold is None:  # an earlier cascade's
        for suffix in ("xml", "bin"):
            (folder / f"{SECOND}.{suffix}").unlink(missing_ok=True)
    before = sum(tensor.nbytes for tensor in teacher.weights.values())
    after = sum(
        (folder / f"{name}.bin").stat().st_size for name in (FIRST, SECOND)[: len(best.graphs)]
    )
    note(f"Saved in {folder}: {best.name}.")
    note(f"  before  {before / 1e6:6.1f} MB  {search.describe(judge.original)}")
    note(f"  after   {after / 1e6:6.1f} MB  {search.describe(best)}")
    return load(folder)


class _Search:
    def __init__(
        self, teacher: Checkpoint, judge: Judge, sequences: list[Sequence], budget: float
    ) -> None:
        self.teacher, self.judge, self.sequences, self.budget = teacher, judge, sequences, budget
        self.head = teacher.spec.heads[TASK]
        self.trials: list[Trial] = []
        began = time.monotonic()
        self.whole = self._try("int8", teacher)
        self.trial_seconds = time.monotonic() - began

    def describe(self, trial: Trial) -> str:
        speed = self.judge.lengths.sum() / trial.seconds
        return f"{speed:,.0f} tokens/s  {self.judge.task.metric} {trial.score:.4f}"

    def _try(self, name: str, checkpoint: Checkpoint) -> Trial:
        graph, retrained = quantize(checkpoint, self.sequences), checkpoint is not self.teacher
        backend = OpenVinoBackend(graph, self.head)
        return self._record(self.judge.trial(name, graph, backend, retrained))

    def _record(self, trial: Trial) -> Trial:
        verdict = "within" if trial.risk <= self.budget else "over"
        note(f"{trial.name}: {self.describe(trial)}, {verdict} the budget.")
        self.trials.append(trial)
        return trial

    def try_students(
        self, original: TorchBackend, deadline: float, seed: int, running: RunOptions
    ) -> None:
        """A third of the layers first. If that student needs no help, half of its layers."""
        depth = self.teacher.spec.encoder.layers
        layers, student = max(1, round(depth / 3)), self.teacher
        if layers == depth or deadline - time.monotonic() < self.trial_seconds:
            note("There is no time, or no layer to spare, for a student.")
            return
        if len(self.judge.dev) * self.budget <= 1:
            note("The dev set is too small to show that a student is within budget; none is tried.")
            return
        taught = lessons(
            original, self.sequences, LABELLING_SHARE * (deadline - time.monotonic()), seed
        )
        for share in (0.7, 1.0):
            seconds = deadline - time.monotonic() - self.trial_seconds * layers / depth
            if seconds <= 0:
                return
            student = distil(shallower(student, layers), taught, share * seconds, seed, running)
            trial = self._try(f"{layers} of {depth} layers in int8", student)
            if trial.risk <= self.budget:
                if not (layers := layers // 2):
                    return
            elif cascade := self.judge.cascade(trial, self.whole, self.head, self.budget):
                self._record(cascade)
            seed += 1  # otherwise the same student goes on learning, in a new order

    def best(self) -> Trial:
        if within := [trial for trial in self.trials if trial.risk <= self.budget]:
            return min(within, key=lambda trial: trial.seconds)
        closest = min(self.trials, key=lambda trial: trial.risk)
        raise BernieError(
            f"No model stays within --max-drop {self.budget:g}, so none was written. The closest, "
            f"{closest.name}, scores {closest.score:.4f} against {self.judge.original.score:.4f}, "
            f"a drop of {closest.risk:.4f} with the margin for noise.\n"
            "Give a larger dev set, which narrows that margin, or raise --max-drop."
        )
