"""The steps of `tasks/extract.py`.

Entities, relations and events all become spans and links between them (`schema`). `locate` finds
the mentions that have no offsets, and `targets` makes each window's label. From the model's
outputs, `candidates` takes the likely spans and links, and `results` chooses among them by the
`thresholds`. `scores` compares results with the gold.
"""
