"""BERT's classifier: the pooler on a sequence's first token, and then a linear layer."""

from bernie.checkpoint.config import ModelSpec
from bernie.data.batch import Head
from bernie.nn.heads.token import TokenHead


class PooledHead(TokenHead):
    def __init__(self, spec: ModelSpec, head: Head, vocabulary_entries: int) -> None:
        super().__init__(spec, head, vocabulary_entries)
        self.pools = True
