"""Finding documents: the best few of many, BM25 as a baseline, and the scores of a search."""
