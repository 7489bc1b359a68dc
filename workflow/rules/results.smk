# Needs: the jobs' folders. Makes: the files that users read, as copies of what the jobs made.

from crossemo.digests import FileFacts
from crossemo.planning.results import STAMPS, STATE, Results

FIRST = 10**9
FOLDERS = r"models/[^/]+/[^/]+|tables/latex"
SHOWN = r"tables/.+\.csv|figures/.+\.svg|report\.html"
OTHERS = rf"(?!work/|logs/|(?:{FOLDERS}|{SHOWN})$).+\.\w+"
results = Results(plan.results, FileFacts(STAMPS))


report: "../report/workflow.rst"


# Before the first new file appears, so that results/ never holds two that disagree.
rule retract:
    input:
        before_retracting,
    output:
        touch(RETRACTED),
    log:
        STATE / "logs" / "retract.log",
    priority: FIRST
    localrule: True
    run:
        results.retract(plan)


for publisher, names, flag in [
    ("publish", OTHERS, str),
    ("publish_shown", SHOWN, shown),
    ("publish_folder", FOLDERS, directory),
]:

    rule:
        name:
            publisher
        input:
            before_publishing,
        output:
            flag(str(plan.results / "{name}")),
        log:
            STATE / "logs" / "{name}.log",
        wildcard_constraints:
            name=names,
        priority: FIRST
        localrule: True
        run:
            results.publish(output[0], plan.outputs[output[0]])
