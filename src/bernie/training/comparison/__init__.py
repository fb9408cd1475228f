"""Fine-tunes several models on one split over several seeds, to tell whether they differ."""
