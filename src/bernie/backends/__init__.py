"""Back ends run a model: sequences in, arrays out."""
