"""Terms of the attention scores that depend on the distance from a query to a key."""

import math

import torch
from torch import Tensor, nn

_FARTHEST = 128  # all greater distances share the last bucket


class RelativePositions(nn.Module):
    """Transformer-XL's relative attention (Dai et al. 2019).

    score(i, j) = ((q_i + u) . k_j + (q_i + v) . W R(i - j)) / sqrt(head width), where R is a
    sinusoid. With u, v and W at zero it is plain attention, which is how a warm start begins.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(width, width, bias=False)  # W
        self.content_bias = nn.Parameter(torch.empty(width))  # u
        self.position_bias = nn.Parameter(torch.empty(width))  # v

    def table(self, lowest: int, highest: int) -> Tensor:
        """W R(d) / sqrt(head width) for each distance d, as [heads, head width, distances]."""
        weight = self.project.weight
        width, device = len(weight), weight.device
        rates = 10000 ** -(torch.arange(0, width, 2, device=device) / width)
        angles = torch.arange(lowest, highest + 1, device=device)[:, None] * rates
        waves = torch.cat([angles.sin(), angles.cos()], 1).to(weight.dtype)
        table = self.project(waves) * (width // self.heads) ** -0.5
        return table.T.unflatten(0, (self.heads, -1))

    def forward(self, query: Tensor, table: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
        """The query for the content term, and the position term of the scores.

        `query` is [sequences, heads, queries, head width]. `columns`, [sequences or 1, 1,
        queries, keys], says which column of the table each pair's distance is.
        """
        u = self.content_bias.view(self.heads, 1, -1).to(query.dtype)
        v = self.position_bias.view(self.heads, 1, -1).to(query.dtype)
        by_head = (query + v).transpose(0, 1)
        by_distance = torch.bmm(by_head.flatten(1, 2), table).view(*by_head.shape[:3], -1)
        return query + u, by_distance.transpose(0, 1).gather(
            -1, columns.expand(query.shape[0], self.heads, -1, -1)
        )


class DistanceBias(nn.Module):
    """T5's bias (Raffel et al. 2020), as in MPNet: a number for each head and bucket of distances.

    Half of the buckets are for each direction. Half of those hold one distance each, and the rest
    grow by a constant factor.
    """

    def __init__(self, buckets: int, heads: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(buckets, heads))
        # Worked out once, in float32 as transformers does: some distances lie on a bucket's edge.
        side, exact = buckets // 2, buckets // 4
        ratios = torch.arange(exact, _FARTHEST + 1, device="cpu") / exact
        far = (ratios.log() / math.log(_FARTHEST / exact) * (side - exact)).long() + exact
        behind = [*range(exact), *far.clamp(max=side - 1).tolist()]
        self.buckets = [side + bucket for bucket in behind[:0:-1]] + behind  # from -_FARTHEST on

    def table(self, lowest: int, highest: int) -> Tensor:
        """[heads, distances]."""
        device = self.weight.device
        distances = torch.arange(lowest, highest + 1, device=device).clamp(-_FARTHEST, _FARTHEST)
        return self.weight[torch.tensor(self.buckets, device=device)[distances + _FARTHEST]].T

    def forward(self, query: Tensor, table: Tensor, columns: Tensor) -> tuple[Tensor, Tensor]:
        """As for `RelativePositions`, but the query plays no part."""
        bias = table.index_select(1, columns.flatten()).view(-1, *columns[:, 0].shape)
        return query, bias.transpose(0, 1)


Relative = RelativePositions | DistanceBias
