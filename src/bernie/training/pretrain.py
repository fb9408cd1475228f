"""Pre-training: from a corpus and a recipe to a trained model."""

from collections.abc import Callable, Iterator
from typing import Any

from bernie.checkpoint.config import SIDES
from bernie.checkpoint.describe import Model, load_description
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.own_parts import require_parts
from bernie.data.batch import LM, RELATION, TASK
from bernie.data.corpus import read_documents, read_terms
from bernie.data.text import StrPath
from bernie.data.tokenizer import SPECIAL_TOKENS, Tokenizer, TokenizerSettings
from bernie.data.vocabulary import add_terms, train_vocabulary
from bernie.ernie3 import starting_points as towers
from bernie.errors import BernieError, note
from bernie.nn.hardware import Hardware
from bernie.objectives.curriculum import Curriculum, classes_of
from bernie.objectives.document_lm import DocumentLM
from bernie.objectives.recipes import RECIPES, Recipe, Towers, load_recipe
from bernie.objectives.sources import DataOptions, Paths, Sources
from bernie.options import ReadOptions, RunOptions, TrainOptions, require_positive, split_options
from bernie.predictor import Predictor
from bernie.training import loop, start
from bernie.training import pretraining_defaults as defaults
from bernie.training.begun import Begun
from bernie.training.pretraining_job import Plan
from bernie.training.run_folder import RunFolder, trained_model
from bernie.training.time_budget import TimeBudget
from bernie.training.world import joined

# In a narrow model, a large vocabulary would be most of the weights and most of the work.
NARROW_VOCABULARY, VOCABULARY = 8_000, 30_000


def pretrain(
    corpus: Any,
    *,
    out: StrPath,
    model: Model | None = None,
    size: str | None = None,
    recipe: StrPath | None = None,
    tokenizer: Model | None = None,
    vocab_size: int | None = None,
    add_terms: Paths = None,
    time_budget: float | None = None,
    **options: Any,
) -> Predictor:
    """Go on training `model`, or train a new one of `size`. Save it in `out` and return it.

    `corpus` is a path, a list of paths, a list of dicts, a DataFrame or a `datasets.Dataset`.
    `time_budget` is in minutes. Other options are the command's flags, such as `lexicon`.
    """
    require_positive(time_budget=time_budget)
    budget = TimeBudget(time_budget) if time_budget else None
    data, reading, training, running = split_options(
        options, DataOptions, ReadOptions, TrainOptions, RunOptions
    )
    if isinstance(corpus, Iterator):
        corpus = list(corpus)  # it is read more than once
    with RunFolder(out, training) as folder:
        # A wrong --device must not wait for the corpus. Only the first process may see the folder.
        with joined(Hardware.choose(running)) as (world, _):
            begun = world.from_first(folder.settings_to_resume(Begun) if folder.writes else None)
        for named in filter(None, (model, tokenizer)):
            require_parts(named, running.parts)
        chosen = _recipe(recipe, begun, model, data)
        lenient = recipe is None or recipe in RECIPES
        classes = classes_of(chosen, data, lenient=lenient)
        terms = read_terms(add_terms or (), reading.encoding)
        generates = DocumentLM in classes.values()
        new = towers.from_scratch if generates or chosen.towers else start.from_scratch
        checkpoint = _starting_point(
            model, size, tokenizer, vocab_size, corpus, reading, new, folder.first_format
        )
        if terms:
            checkpoint = _with_terms(checkpoint, terms)
        window = defaults.window(checkpoint.spec, running.max_length)
        if generates or chosen.towers or checkpoint.spec.towers:
            checkpoint = _with_towers(checkpoint, chosen.towers or Towers(), window, generates)
        sources = Sources(corpus, checkpoint.tokenizer, window, data, reading)
        curriculum = Curriculum(chosen, classes, sources, lenient=lenient)
        fresh = model is None
        method = begun.method if begun else defaults.method(fresh)
        given = begun.fill(training) if begun else training
        plan = Plan(curriculum, checkpoint.spec, method, given, fresh)
        checkpoint = fit_to_objectives(checkpoint, curriculum, fresh=fresh)
        steps = plan.steps(budgeted=budget is not None)
        if budget and begun:
            steps = min(steps, begun.steps or steps)
        elif budget:
            trial = plan.training_job(steps)
            steps = min(steps, budget.affordable_steps(checkpoint, trial, training.shard, running))
        plan.announce(steps)
        job = plan.job(steps)
        if not budget:
            job.advice_if_long = "To end sooner, start again with --time-budget MINUTES."
        loop.train(checkpoint, job, folder, training, running)
    return trained_model(folder, running)


def _recipe(
    named: StrPath | None, begun: Begun | None, model: Model | None, data: DataOptions
) -> Recipe:
    if named is not None:
        return load_recipe(named)
    if begun and begun.built_in_recipe:
        return begun.built_in_recipe
    if model and load_description(model)[0].towers:
        return load_recipe("ernie-3.0")
    return defaults.recipe(data, fresh=model is None)


def _starting_point(
    model: Model | None,
    size: str | None,
    tokenizer: Model | None,
    vocab_size: int | None,
    corpus: Any,
    reading: ReadOptions,
    new: Callable[[str, Tokenizer], Checkpoint],
    first_format: bool,
) -> Checkpoint:
    require_positive(vocab_size=vocab_size)
    if model is not None and size is None:
        if tokenizer or vocab_size:
            raise BernieError(
                "--model brings its own vocabulary: --tokenizer and --vocab-size go with --size.\n"
                "To extend that vocabulary, give --add-terms."
            )
        return start.from_model(model, first_format)
    if model is not None or size is None:
        raise BernieError(
            "Give either --model MODEL, to go on from a checkpoint, or --size "
            "tiny|small|base|large, to start from scratch."
        )
    if tokenizer and vocab_size:
        raise BernieError("Give --tokenizer or --vocab-size, not both.")
    if tokenizer:
        return new(size, start.training_tokenizer(*load_description(tokenizer)))
    shape = new(size, Tokenizer(list(SPECIAL_TOKENS), TokenizerSettings())).spec.encoder
    usual = VOCABULARY if shape.width >= 768 else NARROW_VOCABULARY
    trained = train_vocabulary(read_documents(corpus, reading), vocab_size or usual)
    return new(size, trained)


def _with_terms(checkpoint: Checkpoint, terms: list[str]) -> Checkpoint:
    return start.with_terms(checkpoint, *add_terms(checkpoint.tokenizer, terms))


def _with_towers(
    checkpoint: Checkpoint, wanted: Towers, window: int, generates: bool
) -> Checkpoint:
    if not checkpoint.spec.towers:
        checkpoint = towers.warm_start(checkpoint, wanted.trunk_layers)
    elif wanted.trunk_layers not in (None, checkpoint.spec.encoder.layers):
        raise BernieError(f"{checkpoint.name} has its trunk already. Remove trunk_layers.")
    if not generates and LM in (heads := checkpoint.spec.heads):
        note("The recipe has no document-lm, so the model will have no generation tower.")
        checkpoint = start.adapt(checkpoint, heads={n: h for n, h in heads.items() if n != LM})
    settings = {"chunk": window, "memory": wanted.memory, "recurrence": wanted.recurrence}
    return towers.with_sides(checkpoint, SIDES if generates else SIDES[:1], **settings)


def fit_to_objectives(checkpoint: Checkpoint, curriculum: Curriculum, *, fresh: bool) -> Checkpoint:
    """Add the heads and embedding rows that the objectives need. Earlier heads stay."""
    spec, objectives = checkpoint.spec, curriculum.objectives.values()
    heads = {name: head for name, head in spec.heads.items() if name != TASK}
    if TASK in spec.heads:
        note(f"The fine-tuned head of {checkpoint.name} is dropped: it would go stale.")
    for objective in objectives:
        for name, head in objective.heads.items():
            if heads.get(name, head) != head:
                note(f"The earlier {name} head has another shape, so it starts afresh.")
            heads[name] = head
    relations = next((tuple(o.classes) for o in objectives if o.head == RELATION), spec.relations)
    if spec.relations and relations != spec.relations:
        note("These triples have other relations than the model knew, so that head starts afresh.")
        others = {name: head for name, head in spec.heads.items() if name != RELATION}
        checkpoint = start.adapt(checkpoint, heads=others)
    task_ids = curriculum.task_ids(spec.task_ids)
    for name, objective in curriculum.objectives.items():
        if objective.head == RELATION:  # `rank_relations` needs its id, whatever its name
            task_ids[RELATION] = task_ids[name]
    last_task = max(task_ids.values())
    # Positions beyond the window are not trained, so fine-tuning should keep within it.
    window = curriculum.sources.window
    return start.adapt(
        checkpoint,
        heads=heads,
        types=max(o.types for o in objectives) if checkpoint.tokenizer.template.typed else 0,
        roles=max(objective.roles for objective in objectives),
        tasks=last_task + 1 if last_task else 0,
        task_ids=task_ids,
        relations=relations,
        max_length=window if fresh else spec.max_length and max(spec.max_length, window),
    )
