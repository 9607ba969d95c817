"""Which kind serves a Choices, Taxonomy or Pairwise control."""

from ls_consensus.kinds.base import AnyKind
from ls_consensus.kinds.choices.codec import is_tree, takes_several
from ls_consensus.kinds.choices.pairwise import PairwiseChoice
from ls_consensus.kinds.choices.sets import ChoiceSets
from ls_consensus.kinds.choices.single import SingleChoice
from ls_consensus.options import Options
from ls_consensus.records import Control


def choices_kind(control: Control, options: Options) -> AnyKind:
    if control.tag == "pairwise":
        return PairwiseChoice(control, options)
    kind = ChoiceSets if takes_several(control) or is_tree(control) else SingleChoice
    return kind(control, options)
