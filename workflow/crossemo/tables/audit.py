"""How readers see the audit's tables, which the audit writes itself."""

from crossemo.tables.table import Table, View

AUDIT = Table(
    name="audit",
    views={"audit": View("Findings of the audit", "", "corpus", "item detail", split="finding")},
)
LEFT_OUT = Table(
    name="left_out",
    views={
        "left_out": View(
            "Items left out",
            "Omitted clips are not taken into their corpus. Unusable items are in no model or"
            " score. One whose audio is in another corpus too is not scored for the models of that"
            " corpus.",
            keys="corpus",
            values="omitted omitted_reasons items usable left_out reasons in_other_corpora",
            split="",
        )
    },
)
