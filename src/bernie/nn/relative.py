"""Transformer-XL's relative attention (Dai et al. 2019).

score(i, j) = ((q_i + u) . k_j + (q_i + v) . W R(i - j)) / sqrt(head width), where R is a sinusoid.
With u, v and W at zero it is plain attention, which is how a warm start begins.
"""

import torch
from torch import Tensor, nn


class RelativePositions(nn.Module):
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

        `query` is [sequences, heads, queries, head width]. `columns`, [sequences, 1, queries,
        keys], says which column of the table each pair's distance is.
        """
        u = self.content_bias.view(self.heads, 1, -1).to(query.dtype)
        v = self.position_bias.view(self.heads, 1, -1).to(query.dtype)
        by_head = (query + v).transpose(0, 1)
        by_distance = torch.bmm(by_head.flatten(1, 2), table).view(*by_head.shape[:3], -1)
        return query + u, by_distance.transpose(0, 1).gather(
            -1, columns.expand(-1, self.heads, -1, -1)
        )
