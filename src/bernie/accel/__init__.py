"""Optional speed-ups. Each has a plain equivalent, and a test that the two agree."""
