"""The weights that a new model begins with.

From noise, a transformer spends thousands of steps finding out which tokens are alike, and that a
token's neighbours matter most. This start gives it both, in the weights of an ordinary model.
"""

from dataclasses import replace

import torch
from torch import Tensor, nn

from bernie.checkpoint.load import Checkpoint
from bernie.nn.encoder import Block
from bernie.nn.heads import HEADS
from bernie.nn.heads.vocabulary import VocabularyHead
from bernie.nn.network import Network
from bernie.nn.relative import RelativePositions
from bernie.objectives.text import TextSample
from bernie.training.word_vectors import word_vectors

LOGIT_SCALE = 25.6  # the masked-LM logit of a word whose vector the state points along
USUAL_STD = 0.02  # of BERT's word vectors
COUNTED_SHARE = 0.95  # of a word vector's squared length; the rest is noise
COUNTED_WIDTH = 256  # at most
WAVES = 8  # each takes two dimensions of the embeddings
FASTEST, SLOWEST = 2.5, 0.05  # radians a token
POSITION_SHARE = 0.25  # of the squared length of an embedded token
SEGMENT_SIZE = 0.5  # of a word vector's, for each segment but the first
LOCAL_HEADS = 4  # in each block; the others begin with no preference
# A local head's attention score for the neighbour that it looks for.
ABSOLUTE_PEAK, RELATIVE_PEAK = 12.0, 30.0


@torch.no_grad()
def start_locally(network: Network, text: TextSample | None, cls: int) -> None:
    """`cls` is the id of the token that opens each input."""
    words = network.embeddings.word.weight
    std = LOGIT_SCALE / words.shape[1]
    _write_words(words[:, 2 * WAVES :] if network.config.absolute else words, std, text)
    if network.config.absolute:
        _write_waves(network, std)
    for table in (network.embeddings.segment, network.embeddings.role):
        if table is not None:  # small ones would hide which sentence a token belongs to
            table.weight[1:, 2 * WAVES :].normal_(0, SEGMENT_SIZE * std)
    nn.init.eye_(network.pooler.weight)  # small noise there would slow every classifier down
    for module in network.modules():
        if isinstance(module, VocabularyHead):
            nn.init.eye_(module.dense.weight)
            if module.bias is not None and text:
                module.bias[: len(text.frequencies)] = torch.from_numpy(text.frequencies).log()
        elif isinstance(module, Block):
            # What a head attends to is then passed on at full strength.
            nn.init.orthogonal_(module.value.weight)
            nn.init.orthogonal_(module.attention_out.weight)
    for block in network.blocks.each():  # not a tower's, whose first token must see the whole text
        for head in range(min(block.heads, LOCAL_HEADS)):
            shift = (head // 2 + 1) * (1 if head % 2 else -1)  # -1, 1, -2, 2
            if isinstance(block.relative, RelativePositions):
                _aim_relative(block.relative, head, shift)
            else:
                _aim_absolute(block, head, shift)
    if not network.config.absolute:
        _free_first_token(network, cls)


def with_usual_embeddings(trained: Checkpoint) -> Checkpoint:
    """The same function, with embeddings small enough for a fine-tuning's rate to move them.

    A norm follows them, so only the tied heads see their size, and those make up for it.
    """
    if trained.spec.encoder.norm_eps > 1e-3 * USUAL_STD**2:  # then the norm sees it too
        return trained
    weights, heads = dict(trained.weights), trained.spec.heads
    factor = USUAL_STD * trained.spec.encoder.width / LOGIT_SCALE
    for table in ("word", "position", "segment", "task", "role"):
        if (name := f"embeddings.{table}.weight") in weights:
            weights[name] = weights[name] * factor
    for head in (n for n in heads if issubclass(HEADS.find(heads[n].kind), VocabularyHead)):
        for name in (f"heads.{head}.norm.weight", f"heads.{head}.norm.bias"):
            weights[name] = weights[name] / factor
    return replace(trained, weights=weights)


def _write_words(words: Tensor, std: float, text: TextSample | None) -> None:
    """`words` hold noise."""
    words *= std / words.std()
    if text:
        entries, width = len(text.frequencies), words.shape[1]
        counted = word_vectors(text, min(width, COUNTED_WIDTH))
        turn = nn.init.orthogonal_(torch.empty(counted.shape[1], width))
        words *= (1 - COUNTED_SHARE) ** 0.5
        words[:entries] += std * (COUNTED_SHARE * width) ** 0.5 * counted @ turn


def _rates() -> Tensor:
    return FASTEST * (SLOWEST / FASTEST) ** torch.linspace(0, 1, WAVES)


def _write_waves(network: Network, word_std: float) -> None:
    """The first dimensions hold sinusoids of the position, and nothing else."""
    embeddings, width = network.embeddings, network.config.width
    assert embeddings.position is not None
    for table in (embeddings.position, embeddings.segment, embeddings.task, embeddings.role):
        if table is not None:
            table.weight.zero_()
    embeddings.word.weight[:, : 2 * WAVES] = 0
    angles = torch.arange(len(embeddings.position.weight))[:, None] * _rates()
    energy = POSITION_SHARE / (1 - POSITION_SHARE) * (width - 2 * WAVES) * word_std**2
    waves = torch.cat([angles.cos(), angles.sin()], 1) * (energy / WAVES) ** 0.5
    # The first token gets none, so that it attends to the whole text, as a classifier needs.
    embeddings.position.weight[1:, : 2 * WAVES] = waves[1:]


def _aim_absolute(block: Block, head: int, shift: int) -> None:
    """The key copies the waves, and the query turns them on by `shift` places. Their product is
    then highest for the token that stands there."""
    head_width, width = block.config.head_width, block.config.width
    cos, sin = (_rates() * shift).cos().diag(), (_rates() * shift).sin().diag()
    turn = torch.cat([torch.cat([cos, -sin], 1), torch.cat([sin, cos], 1)])
    scale = (ABSOLUTE_PEAK * head_width**0.5 / (POSITION_SHARE * width)) ** 0.5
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


def _free_first_token(network: Network, cls: int) -> None:
    """It must attend to the whole text. So the first dimension marks it, and in its queries that
    mark cancels the bias which aims the heads."""
    embeddings, width = network.embeddings, network.config.width
    for table in (embeddings.word, embeddings.segment, embeddings.task, embeddings.role):
        if table is not None:
            table.weight[:, 0] = 0
    embeddings.word.weight[cls] = 0
    embeddings.word.weight[cls, 0] = LOGIT_SCALE / width**0.5
    for block in network.blocks.each():
        if isinstance(block.relative, RelativePositions):
            block.query.weight[:, 0] = -block.relative.position_bias / width**0.5
