"""XLM-RoBERTa (Conneau et al. 2020): RoBERTa with a multilingual vocabulary."""

from bernie.families.roberta import Roberta


class XlmRoberta(Roberta):
    model_type = "xlm-roberta"
    class_prefix = "XLMRoberta"
    defaults = Roberta.defaults | {"vocab_size": 30522}
