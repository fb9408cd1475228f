"""Starting points for the two-tower ERNIE 3.0, and fitting one to a job."""

from dataclasses import replace

import torch

from bernie.checkpoint.config import SIDES, ModelSpec, Side, TowersConfig
from bernie.checkpoint.load import Checkpoint
from bernie.checkpoint.presets import tower_preset
from bernie.data.batch import LM, MLM, Head
from bernie.data.tokenizer import Tokenizer
from bernie.errors import BernieError, note


def from_scratch(size: str, tokenizer: Tokenizer) -> Checkpoint:
    trunk, towers = tower_preset(size, len(tokenizer))
    spec = ModelSpec(encoder=trunk, towers=towers)
    return Checkpoint(spec, tokenizer, {}, size, fresh=("",))


def warm_start(checkpoint: Checkpoint, trunk_layers: int | None) -> Checkpoint:
    """The encoder's lower layers become the trunk, and each tower a copy of the rest.

    Absolute positions stay and the relative terms start at zero, so the understanding side gives
    the encoder's own outputs.
    """
    spec, encoder = checkpoint.spec, checkpoint.spec.encoder
    if encoder.rotary_base or encoder.local_layers or encoder.distance_buckets:
        raise BernieError(
            f"{checkpoint.name} is a {spec.family} model, whose way of telling positions does not "
            "work with the two towers' memory.\nStart from BERT, ERNIE, RoBERTa or ELECTRA, or "
            "choose another recipe."
        )
    trunk = trunk_layers or max(1, round(encoder.layers * 2 / 3))
    if trunk >= encoder.layers:
        raise BernieError(
            f"{checkpoint.name} has {encoder.layers} layers: a trunk of {trunk} leaves none for "
            "the towers.\nLower trunk_layers in the recipe, or start from a deeper model."
        )
    note(f"{trunk} of {encoder.layers} layers become the trunk, and each tower a copy of the rest.")
    old = dict(checkpoint.weights)
    for layer in range(encoder.layers):
        relative = f"blocks.{layer}.relative"
        old[f"{relative}.project.weight"] = torch.zeros(encoder.width, encoder.width)
        old |= {
            f"{relative}.{name}_bias": torch.zeros(encoder.width)
            for name in ("content", "position")
        }
    weights: dict[str, torch.Tensor] = {}
    for name, tensor in old.items():
        part, number, rest = [*name.split(".", 2), ""][:3]
        if part == "blocks" and int(number) >= trunk:
            weights |= {
                f"towers.{side}.blocks.{int(number) - trunk}.{rest}": tensor.clone()
                for side in SIDES
            }
        else:
            weights[name] = tensor
        if (part, number) == ("heads", MLM):  # the nearest thing to a next-token head
            weights[f"heads.{LM}.{rest}"] = tensor.clone()
    shape = encoder.model_dump(include={"width", "attention_heads", "ffn_width"})
    update = {
        "encoder": encoder.model_copy(update={"layers": trunk, "relative": True}),
        "towers": TowersConfig(layers=encoder.layers - trunk, **shape),
        "heads": spec.heads | ({LM: Head("next")} if MLM in spec.heads else {}),
    }
    return replace(checkpoint, spec=spec.model_copy(update=update), weights=weights)


def with_sides(checkpoint: Checkpoint, sides: tuple[Side, ...], **settings: object) -> Checkpoint:
    """Keep these towers, and change these settings. A missing tower copies the one there is."""
    towers = checkpoint.spec.towers
    assert towers is not None
    weights = {name: w for name, w in checkpoint.weights.items() if not name.startswith("towers.")}
    for side in sides:
        if side not in towers.sides:
            note(
                f"{checkpoint.name} has no {side} tower, so a copy of its other one is trained. "
                "A model straight from the ernie-3.0 recipe has both."
            )
        source = f"towers.{side if side in towers.sides else towers.sides[0]}."
        weights |= {
            name.replace(source, f"towers.{side}."): tensor
            if side in towers.sides
            else tensor.clone()
            for name, tensor in checkpoint.weights.items()
            if name.startswith(source)
        }
    given = {name: value for name, value in settings.items() if value is not None}
    update = {"towers": towers.model_copy(update=given | {"sides": sides})}
    return replace(checkpoint, spec=checkpoint.spec.model_copy(update=update), weights=weights)
