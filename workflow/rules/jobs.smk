# A rule for each script in crossemo/scripts/, under its name. The script says what its jobs take,
# need and do. Each job makes one folder, whose name says what it was made from.

import shlex

from crossemo.provenance import PROJECT
from crossemo.warm.launch import start_server

PYTHON = "python" if in_conda() else sys.executable
RUN_JOB = shlex.join([PYTHON, str(PROJECT / "workflow" / "run_job.py"), os.environ[PLAN_VARIABLE]])


for script, kind in plan.rules.items():

    rule:
        name:
            script
        input:
            before_job(kind),
        output:
            directory(Path(kind.folder, "{job,[^/]+}")),
        log:
            plan.results / "logs" / script / "{job}.log",
        priority: about(kind, lambda job, _: round(job.chain))
        localrule: kind.local
        conda:
            str(PROJECT / "envs" / "crossemo.yaml")
        threads: 1
        resources:
            **kind.resources,
            mem_mb=about(kind, lambda job, attempt: job.mem_mb(attempt)),
            runtime=about(kind, lambda job, attempt: job.minutes(attempt)),
            login_cores=int(kind.local),
        params:
            command=lambda _: RUN_JOB,
        shell:
            "{params.command} {output:q} {log:q}"


onstart:
    if only_touches():
        sys.exit(
            "crossemo: --touch cannot make a result current, as dates play no part in that"
        )
    spare_the_scheduler()
    if plan.forking and not in_conda():
        due = [plan.rules[name] for name in rules_due_here() if name in plan.rules]
        start_server([one.preload for one in due])
    session.begin(outputs_due())
