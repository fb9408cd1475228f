"""Export, distillation and quantization."""
