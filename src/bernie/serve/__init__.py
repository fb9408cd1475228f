"""The HTTP server. It knows a model only as a `Predictor`, so it needs no torch."""
