"""What the audit wants looked at, in sentences."""

from crossemo.audit.findings import LEAK, OMITTED, SUSPECT, UNUSABLE
from crossemo.report.headline import Tables
from crossemo.report.reading import Rows, by, where
from crossemo.report.vocabulary import listed, named
from crossemo.wording import counted

# The gravest first. These can change what a score means; the others concern single recordings.
GRAVE = {
    "below_chance": "Scores below chance, so the labels may be inverted",
    "one_class_speakers": "Most speakers have one class, so voices can stand in for emotion",
    "shared_speakers": "Speakers who are in another corpus too",
    "clip_count": "More or fewer clips than the published corpus has",
    "too_small": "Too few training items for a share",
    "no_majority": "Items whose leading votes tie, and that have no emotion",
    "unread_dominance": "Dominance that is off the scale, and is not read",
    "skewed": "Very unequal classes",
    "duplicate": "The same audio twice",
    "overlap": "Audio that overlaps another item's",
}
MILD = {
    "low_sample_rate": "A sample rate below 16 kHz",
    "clipping": "Clipping",
    "channels_cancel": "Channels that cancel when mixed",
    "silent_channel": "A silent channel",
    "unusual_format": "A format unlike the rest of the corpus",
}
OMISSIONS = {
    "unlabelled": "Audio without labels, which is left out",
    "left_by_recipe": "Files that the recipe leaves out",
    "not_audio": "Files that hold no audio, and are passed over",
}
MEANINGS = OMISSIONS | GRAVE | MILD


def audit_summaries(tables: Tables) -> dict[str, str]:
    """A line for each code that was found."""
    found, order = by(tables.get("audit", ()), "finding"), list(MEANINGS)
    codes = sorted(found, key=lambda code: order.index(code) if code in order else -1)
    return {code: f"{_meaning(found[code])}: {_places(found[code])}" for code in codes}


def audit_findings(tables: Tables) -> list[str]:
    rows, sentences = tables.get("audit", ()), []
    if unusable := where(rows, kind=UNUSABLE):
        sentences.append(f"Unusable, and left out: {_places(unusable)}.")
    if leaks := where(rows, kind=LEAK):
        sentences.append(
            f"Audio that is in another corpus too, and is not scored for models that have heard it:"
            f" {_places(leaks)}."
        )
    omitted = by(where(rows, kind=OMITTED), "finding")
    sentences += [f"{OMISSIONS[code]}: {_places(part)}." for code, part in omitted.items()]
    found = by(where(rows, kind=SUSPECT), "finding")
    sentences += [f"{GRAVE[code]}: {_places(found[code])}." for code in GRAVE if code in found]
    mild = [
        f"{_meaning(part)[0].lower()}{_meaning(part)[1:]} in {_places(part)}"
        for code, part in found.items()
        if code not in GRAVE
    ]
    if mild:
        sentences.append(f"Milder, and used as they are: {'; '.join(mild)}.")
    return sentences or ["Nothing: the audit has no finding."]


def _meaning(rows: Rows) -> str:
    spelled = rows[0]["finding"].replace("_", " ")
    if rows[0]["kind"] == UNUSABLE:
        return f"Unusable ({spelled})"
    return MEANINGS.get(rows[0]["finding"], spelled.capitalize())


def _places(rows: Rows) -> str:
    items = {
        corpus: {row["item"] for row in part} - {""} for corpus, part in by(rows, "corpus").items()
    }
    return listed(
        [
            named(corpus) + (f" ({counted(len(own), 'item')})" if own else "")
            for corpus, own in items.items()
        ]
    )
