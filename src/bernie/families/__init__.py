"""Model families. Each file maps one family's config and tensor names to Bernie's, both ways."""

from bernie.families.base import Family
from bernie.parts import Kind

FAMILIES: Kind[Family] = Kind("model family", __name__, Family)
