import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from objectives.toy import curriculum, draw, parts_of

from bernie import BernieError
from bernie.data.batch import MLM
from bernie.objectives.curriculum import Feed
from bernie.objectives.recipes import RECIPES, load_recipe
from bernie.objectives.schedule import Schedule

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "own_objective" / "recipe.toml"
TOKEN_HEADS = {MLM, "capitalization", "token-document"}


def feed_of(toy, recipe, steps=None, batch_size=8, seed=0):
    plan = curriculum(recipe, toy.path, toy.tokenizer, lenient=True)
    steps = steps or math.ceil(plan.steps_per_epoch(batch_size, {}))
    schedule = Schedule(plan.recipe.stages_of(plan.objectives, {}), steps)
    return Feed(plan, schedule, plan.task_ids({}), batch_size, seed)


def test_a_built_in_recipe_says_what_it_leaves_out(toy, capsys):
    feed = feed_of(toy, RECIPES["ernie-2.0"])
    assert "Leaving out relevance: it needs --search-log FILE." in capsys.readouterr().err
    names = "knowledge-mask capitalization token-document reorder distance discourse"
    assert feed.task_ids == {name: number for number, name in enumerate(names.split())}


def test_a_step_joins_one_sentence_loss_with_the_token_losses(toy):
    feed, seen = feed_of(toy, RECIPES["ernie-2.0"] | {"schedule": "joint"}, 6), {}
    for step in range(6):
        name, sequences = feed.examples(step)[0], feed(step)
        seen[name] = {head for sequence in sequences for head in sequence.targets}
        assert {sequence.task_id for sequence in sequences} == {feed.task_ids[name]}
    assert seen["knowledge-mask"] == seen["capitalization"] == TOKEN_HEADS
    assert seen["reorder"] == TOKEN_HEADS | {"reorder"}
    assert seen["distance"] == TOKEN_HEADS | {"distance"}
    assert seen["discourse"] == {"discourse"}


def test_on_every_step_the_first_token_predicts_a_bag_beside_the_masked_tokens(toy):
    recipe = {"schedule": "joint", "objectives": {"token-mask": {}, "bag-of-words": {"rate": 0.5}}}
    feed = feed_of(toy, recipe, 2, batch_size=64)
    for step in range(2):
        examples, bagged, masked = feed.examples(step)[1], 0, 0
        for span, sequence in zip(examples.spans(), feed(step), strict=True):
            tokens, target = examples.tokens[span], sequence.targets[MLM]
            first = target.positions == 0
            assert Counter(target.labels[first]) <= Counter(tokens[1:-1])
            assert (target.labels[~first] == tokens[target.positions[~first]]).all()
            bagged, masked = bagged + first.sum(), masked + (~first).sum()
        shares = np.array([bagged, masked]) / examples.is_text.sum()
        assert shares == pytest.approx([0.5, 0.15], abs=0.03)


def test_only_the_stages_objectives_join_and_only_if_the_recipe_says_so(toy):
    continual = feed_of(toy, RECIPES["ernie-2.0"], 60)
    assert set(continual.examples(0)[1].token_labels) == {MLM}
    apart = feed_of(toy, RECIPES["ernie-2.0"] | {"schedule": "joint", "join": False}, 6)
    assert all(len(sequence.targets) == 1 for step in range(6) for sequence in apart(step))


def test_two_ways_of_masking_in_a_stage_never_mask_twice(toy):
    feed = feed_of(toy, {"stages": [{"token-mask": 1, "knowledge-mask": 1, "distance": 1}]}, 3)
    for step in range(3):
        examples = feed.examples(step)[1]
        assert (examples.token_labels[MLM][examples.inputs != examples.tokens] >= 0).all()


@pytest.mark.parametrize("recipe", RECIPES)
def test_one_epoch_masks_all_of_the_training_text(toy, recipe):
    feed, seen = feed_of(toy, RECIPES[recipe]), set()
    for step in range(feed.schedule.ends[-1]):
        examples = feed.examples(step)[1]
        if MLM in examples.token_labels and not examples.labels:
            parts = parts_of(examples, toy.tokenizer)
            seen |= {place for (part,) in parts for place in toy.trace(part)}
    train = feed.curriculum.sources.corpus.train
    assert seen == {place for place in toy.places.values() if place.document in train}


def test_a_step_depends_only_on_the_seed_and_its_number(toy):
    first, second, other = (feed_of(toy, RECIPES["ernie-2.0"], 40, seed=s) for s in (0, 0, 1))
    in_order = [first.examples(step)[1].inputs for step in range(40)]
    for step in reversed(range(40)):
        assert np.array_equal(second.examples(step)[1].inputs, in_order[step])
        assert not np.array_equal(other.examples(step)[1].inputs, in_order[step])


def test_held_out_examples_are_fixed_bounded_and_from_other_documents(toy):
    plan = feed_of(toy, RECIPES["bert"]).curriculum
    for name, (_, examples) in plan.held_out(10).items():
        assert len(examples.lengths) == 10
        assert np.array_equal(examples.inputs, plan.held_out(10)[name][1].inputs)
        parts = [part for parts in parts_of(examples, toy.tokenizer) for part in parts]
        assert {toy.trace(part)[0].document for part in parts} <= set(plan.sources.corpus.held_out)


def test_earlier_task_ids_are_kept(toy):
    plan = feed_of(toy, RECIPES["bert"]).curriculum
    assert plan.task_ids({}) == {"token-mask": 0, "next-sentence": 0}
    assert plan.task_ids({"reorder": 3}) == {"reorder": 3, "token-mask": 0, "next-sentence": 4}


def test_the_example_of_an_own_objective(toy):
    objectives = curriculum(load_recipe(EXAMPLE), toy.path, toy.tokenizer).objectives
    assert objectives["knowledge-mask"].masker.rate == 0.2
    examples = draw(objectives["sentence-order"], 50)
    pairs = [[toy.trace(p)[0].number for p in parts] for parts in parts_of(examples, toy.tokenizer)]
    assert [[1, -1][n] for n in examples.labels["sentence-order"]] == [b - a for a, b in pairs]


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("", "names no objective"),
        ("[objectives.token-mask", "not valid TOML"),
        ("[objectives.tokenmask]", "Unknown objective 'tokenmask'"),
        ("shedule = 'joint'\n[objectives.token-mask]", r"bad.toml: shedule: Extra"),
        ("[objectives.token-mask]\nshare = 0", r"objectives.token-mask.share: .* greater than 0"),
        ("[objectives.token-mask]\nrate = 15", r"token-mask: rate: .* less than 1"),
        ("[objectives.reorder]\nm = 3", "reorder: m: Unexpected"),
        ("[objectives.mlm]", "is taken"),
        ("stages = [{token-mask = 1}]\n[objectives.reorder]", "reorder is in none of the stages"),
        ("stages = [{token-mask = 1}]\nschedule = 'joint'", "not both"),
        ("[objectives.mine]\nclass = 'absent.py:Mine'", "absent.py: no such file"),
        ("[objectives.mine]\nclass = 'Mine'", "Unknown objective 'Mine'"),
        ("[objectives.mine]\nclass = 'json:JSONDecoder'", "JSONDecoder is no objective"),
    ],
)
def test_a_bad_recipe_is_explained(toy, tmp_path, toml, message):
    (tmp_path / "bad.toml").write_text(toml)
    with pytest.raises(BernieError, match=message):
        curriculum(load_recipe(tmp_path / "bad.toml"), toy.path, toy.tokenizer)
