"""The encoder and its heads, in PyTorch."""
