# Needs: the jobs' folders. Makes: the files that users read, as copies of what the jobs made.

from crossemo.digests import FileFacts
from crossemo.planning.results import STAMPS, STATE, Results

FIRST = 10**9
MODELS = r"models/[^/]+/[^/]+"
SHOWN = r"tables/.+\.csv|figures/.+\.svg|report\.html"
OTHERS = rf"(?!work/|logs/|(?:{MODELS}|{SHOWN})$).+\.\w+"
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
    ("publish_model", MODELS, directory),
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
