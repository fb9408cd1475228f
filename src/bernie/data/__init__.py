"""Readers, the tokenizer, the corpus store and packing. No torch."""
