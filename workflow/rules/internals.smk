# All that this workflow asks of Snakemake beyond its documented syntax.

import sys

from snakemake.settings.types import DeploymentMethod


def is_driver():
    """False where Snakemake reads the workflow again in order to run one job, as on a cluster."""
    return workflow.is_main_process


def config_files():
    return workflow.overwrite_configfiles


def local_cores():
    """None where jobs go to a cluster."""
    return None if workflow.resource_settings.nodes else workflow.resource_settings.cores


def in_conda():
    return DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


def asks_for(target):
    """Snakemake tells its targets only after the workflow is read, which is too late to refuse."""
    return target in sys.argv


def wants_whole_graph():
    """For --dag and the like, and for --forceall and --forcerun, which concern finished jobs too."""
    forcing = workflow.dag_settings.forceall or workflow.dag_settings.forcerun
    return forcing or workflow.execution_settings is None


def make_again(path):
    """Have the job behind a file run although the file exists. For input functions."""
    workflow.dag.forcefiles.add(path)


def only_touches():
    return workflow.touch


def rules_due_here():
    """The rule's name of each job that will run beside the driver."""
    return [
        job.rule.name for job in workflow.dag.needrun_jobs() if job.is_local or workflow.local_exec
    ]


def has_made(path):
    return any(path in job.output for job in workflow.dag.jobs)
