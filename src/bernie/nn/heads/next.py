"""Predicts the next token, from the generation tower, which sees no later one."""

from bernie.nn.heads.vocabulary import VocabularyHead


class NextTokenHead(VocabularyHead):
    side = "generation"
