"""The entity stage of ERNIE's knowledge masking."""

from bernie.data.corpus import IN_ENTITY
from bernie.objectives.phrase_mask import PhraseMask


class EntityMask(PhraseMask):
    """The third stage of Sun et al. 2019, "ERNIE": as the second, with entities first."""

    flag, wanted = IN_ENTITY, "entities, and none were found. List some with --lexicon"
