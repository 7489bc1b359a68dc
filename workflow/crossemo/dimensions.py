"""What is recognised, and the names of its classes."""

# The negative class comes first: a score above zero means the second.
CLASSES = {"arousal": ("low", "high"), "valence": ("negative", "positive")}
EMOTION = "emotion"


def class_column(dimension: str) -> str:
    """The column of the label table that holds the classes of a dimension."""
    return EMOTION if dimension == EMOTION else f"{dimension}_class"
