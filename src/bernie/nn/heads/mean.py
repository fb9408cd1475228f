"""A linear layer on the mean of the positions that are read."""

from bernie.nn.heads.token import TokenHead


class MeanHead(TokenHead):
    """The network takes the mean of its outputs, which for a linear layer is the same."""
