"""The ERNIE 3.0 paper's model, on top of the plain encoder: towers, memory and decoding."""
