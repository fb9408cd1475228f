"""The weights that a new model begins with.

From noise, a transformer spends thousands of steps finding out how common each token is, and that a
token's neighbours matter most. This start gives it both, in the weights of an ordinary model.
"""

import torch
from torch import Tensor

from bernie.nn.encoder import Block
from bernie.nn.heads.vocabulary import VocabularyHead
from bernie.nn.network import Network
from bernie.nn.relative import RelativePositions
from bernie.objectives.text import TextSample
from bernie.training.word_vectors import word_vectors

WAVES = 8  # each takes two dimensions of the embeddings
FASTEST, SLOWEST = 2.5, 0.05  # radians a token
POSITION_SHARE = 0.25  # of the squared length of an embedded token
PEAK_SCORE = 12.0  # of a local head's attention, at the neighbour that it looks for
LOCAL_HEADS = 4  # in each block; the others begin with no preference
RELATIVE_PEAK = 30.0
WORD_STD = 0.2
COUNTED_SHARE = 0.95
COUNTED_WIDTH = 256
COPY_GAIN = 1.0
CLS_FREE, LAST = 1, 1.0
EYE, PRIOR, CENTRE, HEAD_GAIN, FFN_STD = 1, 1, 1, 1.0, 0.02


@torch.no_grad()
def start_locally(network: Network, text: TextSample | None) -> None:
    words = network.embeddings.word.weight
    own = words[:, 2 * WAVES :] if network.config.absolute else words
    if text and COUNTED_SHARE:
        counted = word_vectors(text.tokens, len(words), min(own.shape[1], COUNTED_WIDTH))
        if CENTRE:
            counted[: len(text.frequencies)] -= (torch.from_numpy(text.frequencies).float() @ counted[: len(text.frequencies)]) * (counted.norm(dim=1, keepdim=True) > 0.5)[: len(text.frequencies)]
            counted = torch.nn.functional.normalize(counted, eps=1e-3)
        turn = torch.nn.init.orthogonal_(torch.empty(counted.shape[1], own.shape[1]))
        own *= ((1 - COUNTED_SHARE) / own.shape[1]) ** 0.5 / own.std()
        own += COUNTED_SHARE**0.5 * counted @ turn
        own *= own.shape[1] ** 0.5
    else:
        own /= own.std()
    own *= WORD_STD
    for layer in network.heads.values():
        if isinstance(layer, VocabularyHead):
            if EYE:
                torch.nn.init.eye_(layer.dense.weight)
            layer.norm.weight *= HEAD_GAIN
            if layer.bias is not None and text and PRIOR:
                layer.bias[: len(text.frequencies)] = torch.from_numpy(text.frequencies).log()
    blocks = [module for module in network.modules() if isinstance(module, Block)]
    if network.config.absolute:
        _write_waves(network)
    for block in blocks:
        if COPY_GAIN:
            for layer in (block.value, block.attention_out):
                torch.nn.init.orthogonal_(layer.weight, COPY_GAIN)
        for layer in filter(None, (block.up, block.gate)):
            layer.weight *= FFN_STD / 0.02
        last = block is blocks[-1] or not any(block is b for b in network.blocks)
        for head in range(int(min(block.heads, LOCAL_HEADS) * (LAST if last else 1))):
            shift = (head // 2 + 1) * (1 if head % 2 else -1)  # -1, 1, -2, 2
            if isinstance(block.relative, RelativePositions):
                _aim_relative(block.relative, head, shift)
            elif block.rotary_base:
                half = block.config.head_width // 2
                rates = block.rotary_base ** -(torch.arange(half) / half)
                on = (rates > SLOWEST).float()
                on *= (PEAK_SCORE * (2 * half) ** 0.5 / on.sum()) ** 0.5
                rows = slice(head * 2 * half, (head + 1) * 2 * half)
                block.key.bias[rows] = torch.cat([on, 0 * on])
                block.query.bias[rows] = torch.cat([on * (rates * shift).cos(), on * (rates * shift).sin()])
            else:
                _aim_absolute(block, head, shift)


def _rates() -> Tensor:
    return FASTEST * (SLOWEST / FASTEST) ** torch.linspace(0, 1, WAVES)


def _write_waves(network: Network) -> None:
    """The first dimensions hold sinusoids of the position, and nothing else."""
    embeddings, width = network.embeddings, network.config.width
    assert embeddings.position is not None
    for table in (embeddings.position, embeddings.segment, embeddings.task, embeddings.role):
        if table is not None:
            table.weight.zero_()
    embeddings.word.weight[:, : 2 * WAVES] = 0
    angles = torch.arange(len(embeddings.position.weight))[:, None] * _rates()
    energy = POSITION_SHARE / (1 - POSITION_SHARE) * (width - 2 * WAVES) * WORD_STD**2
    waves = torch.cat([angles.cos(), angles.sin()], 1)
    embeddings.position.weight[:, : 2 * WAVES] = waves * (energy / WAVES) ** 0.5
    if CLS_FREE:
        embeddings.position.weight[0] = 0


def _aim_absolute(block: Block, head: int, shift: int) -> None:
    """The key copies the waves, and the query turns them on by `shift` places. Their product is
    then highest for the token that stands there."""
    head_width, width = block.config.head_width, block.config.width
    cos, sin = (_rates() * shift).cos().diag(), (_rates() * shift).sin().diag()
    turn = torch.cat([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)])
    scale = (PEAK_SCORE * head_width**0.5 / (POSITION_SHARE * width)) ** 0.5
    rows = slice(head * head_width, head * head_width + 2 * WAVES)
    for layer, matrix in ((block.query, turn), (block.key, torch.eye(2 * WAVES))):
        layer.weight[rows] = 0
        layer.weight[rows, : 2 * WAVES] = scale * matrix


def _aim_relative(relative: RelativePositions, head: int, shift: int) -> None:
    """The head's position term compares the waves of each distance with those of `shift`."""
    weight, width = relative.project.weight, len(relative.position_bias)
    head_width, half = width // relative.heads, width // 2
    picked = torch.arange(WAVES) * max(1, half // 4 // WAVES)  # among the fastest quarter
    angles = -shift * 10000 ** -(picked / half)  # a distance is the query's place less the key's
    rows = torch.arange(2 * WAVES) + head * head_width
    weight[rows] = 0
    weight[rows, torch.cat([picked, picked + half])] = 1
    height = RELATIVE_PEAK * head_width**0.5 / WAVES
    relative.position_bias[rows] = height * torch.cat([angles.sin(), angles.cos()])
