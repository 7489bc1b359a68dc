"""Whether fusion helped, in sentences. The published protocol supports no claim."""

from collections.abc import Iterator

from crossemo.fusion.systems import CONTROLS
from crossemo.report.findings import SIGNIFICANT
from crossemo.report.headline import Tables
from crossemo.report.reading import Rows, Text, number, p_phrase, where
from crossemo.report.vocabulary import RHO, listed, named, value, with_interval
from crossemo.wording import counted

MOST_SPELLED_OUT = 6


def fusion_findings(name: str, tables: Tables) -> dict[str, list[str]]:
    rows = where(tables["fusion"], experiment=name)
    sentences = list(_fusion(where(rows, role="headline"), rows))
    if unfinished := where(tables["fusion_mixtures"], experiment=name, converged="no"):
        sentences.append(
            f"{counted(len(unfinished), 'mixture')} stopped at the limit of iterations before"
            " converging; `mixture.iterations` raises it."
        )
    return {"Did fusing perspectives help?": sentences}


def _fusion(headlines: Rows, rows: Rows) -> Iterator[str]:
    if optimistic := where(headlines, protocol="published"):
        yield (
            "This run cannot say. Under the published protocol the held-out groups shape the"
            " mixture and, unless they are fixed, the percentages, so scores and gains are"
            " optimistic."
        )
    else:
        yield _overall(headlines)
    for row in headlines:
        verdict = "" if optimistic else _verdict(row)
        if len(headlines) <= MOST_SPELLED_OUT or verdict in ("better", "worse"):
            yield _target(row) + (_controls(row, rows) if verdict == "better" else "")


def _overall(headlines: Rows) -> str:
    verdicts = [_verdict(row) for row in headlines]
    cases = counted(len(verdicts), "case")
    if set(verdicts) == {"untested"}:
        return f"It could not be tested ({headlines[0]['note']})."
    if helped := verdicts.count("better"):
        answer = f"In {helped} of {cases}, fusing all perspectives clearly beats the main one (MP)."
    else:
        answer = f"No clear gain from fusing all perspectives over the main one (MP), in {cases}."
    if hurt := verdicts.count("worse"):
        answer += f" In {hurt} it is clearly worse."
    if untested := verdicts.count("untested"):
        answer += f" {counted(untested, 'case')} could not be tested."
    return answer


def _target(row: Text) -> str:
    target = f"For {row['dimension']} in {named(row['corpus'])}"
    if not row["gain"]:
        return f"{target} there is no score ({row['note']})."
    tested = row["p_holm"] and f", corrected {p_phrase(row['p_holm'])}"
    rho, gain = value("spearman", row["spearman"], 3), with_interval(row, "gain", " against MP", 3)
    return f"{target}, fusion reaches {RHO} = {rho}, which is {gain}{tested}."


def _controls(row: Text, rows: Rows) -> str:
    systems = where(rows, corpus=row["corpus"], dimension=row["dimension"])
    gains = {system["system"]: number(system["gain"]) for system in systems}
    averaged, shuffled = (gains[control] for control in CONTROLS)
    half = number(row["gain"]) / 2
    doubts = ["averaging the kernels keeps under half of the gain"] * (averaged < half)
    doubts += ["a perspective with shuffled labels gains half as much or more"] * (shuffled >= half)
    return f" But {listed(doubts)}, so it may be only a larger effective C." if doubts else ""


def _verdict(row: Text) -> str:
    if not row["p_holm"]:
        return "untested"
    if number(row["p_holm"]) < SIGNIFICANT and number(row["gain_low"]) > 0:
        return "better"
    return (
        "worse"
        if number(row["p_holm"]) < SIGNIFICANT and number(row["gain_high"]) < 0
        else "unclear"
    )
