"""The vectors of each word from which spans and links are scored: see `losses/pair_scores.py`."""

from bernie.nn.heads.token import TokenHead


class PointerHead(TokenHead):
    """It has a name of its own so that transformers does not take its outputs for tags."""
