"""The sources that the Methods text cites, numbered as they come."""

import re

# One text may hold several, each opening like `Eyben et al. (2016).`
NEXT_SOURCE = re.compile(r"(?<=\.) (?=[A-Z][^.()]*(?:et al\.)? \(\d{4}\)\.)")


class References(dict[str, int]):
    def __call__(self, *citations: str) -> str:
        """Such as ` [2, 3]`, or nothing where no citation is known."""
        sources = [one for text in citations if text for one in NEXT_SOURCE.split(text)]
        numbers = sorted({self.setdefault(source, len(self) + 1) for source in sources})
        return f" {numbers}" if numbers else ""

    def after(self, sentence: str, citation: str) -> str:
        return f"{sentence.removesuffix('.')}{self(citation)}."
