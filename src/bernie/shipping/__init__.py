"""Export, pruning, distillation and quantization."""
