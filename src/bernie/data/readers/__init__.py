"""Read the files that people have into `Record`s.

`sources` opens any format as a `Table` of named cells, and `layouts` reshapes those of known tools.
`guess` says which cell is what. `labelled` and `inputs` then build the records, with the `fields`
that the task declares.
"""

from bernie.data.readers.inputs import read_inputs
from bernie.data.readers.labelled import read_labelled

__all__ = ["read_inputs", "read_labelled"]
