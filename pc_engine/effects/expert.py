"""What to ask an expert, where the data cannot say which of two variables comes first."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from ..errors import InputError
from ..graphs.knowledge import Knowledge, KnowledgeLike, as_knowledge


@dataclass(frozen=True)
class Question:
    """A question for an expert: can `source` change `target`, directly or through other variables?

    An `Effect` that is not settled has these in its `questions`.

    Attributes:
        source: The variable that might be the cause.
        target: The variable that it might change.
        yes: The least and greatest effect that remain if it can, and the reverse is impossible.
            They are quick estimates.
        no: The least and greatest effect that remain if it cannot.

    Example:
        This continues the example of `Discovery`.

        >>> effect = pce.CausalModel(pce.discover(table)).fit(table).effect("dose", "recovery")
        >>> question = effect.questions[0]
        >>> question.text
        'Can recovery change dose? Say yes only if dose cannot also change recovery.'
    """

    source: Hashable
    target: Hashable
    yes: tuple[float, float]
    no: tuple[float, float]

    @property
    def text(self) -> str:
        """The question in words, with the condition that a yes carries."""
        condition = f"Say yes only if {self.target} cannot also change {self.source}."
        return f"Can {self.source} change {self.target}? {condition}"

    def answered(self, yes: bool, knowledge: KnowledgeLike = None) -> Knowledge:
        """Add the answer to what was known, for the next search.

        Arguments:
            yes: True if `source` can change `target`, and `target` cannot change `source`. False
                if `source` cannot change `target`. If each can change the other, give no answer.
            knowledge: What was known before, as `discover` takes it.

        Returns:
            A new `Knowledge`, with one more pair in its `cannot_change`.

        Example:
            >>> question.answered(False).cannot_change
            (('recovery', 'dose'),)
        """
        if yes not in (True, False):
            raise InputError(f"Answer with True or False, not {yes!r}.")
        known = as_knowledge(knowledge)
        pair = (self.target, self.source) if yes else (self.source, self.target)
        return replace(known, cannot_change=[*known.cannot_change, pair])

    def __str__(self) -> str:
        return f"{self.text} If yes, the effect is {span(self.yes)}. If no, {span(self.no)}."


def span(ends: tuple[float, float]) -> str:
    """Three digits of each end, with thousands in full."""
    texts = (f"{end:,.0f}" if 1000 <= abs(end) < 1e12 else f"{end:.3g}" for end in ends)
    return " to ".join(dict.fromkeys(texts))
