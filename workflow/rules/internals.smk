# All that this workflow asks of Snakemake beyond its documented syntax.

import sys
import traceback

import snakemake_executor_plugin_slurm as slurm
import snakemake_executor_plugin_slurm_jobstep as jobstep
from snakemake.settings.types import DeploymentMethod

from crossemo.slurm import asking_both

# No setting of the plugin ends the wait for a job that squeue has forgotten. With a short MinJobAge
# it would turn to sacct alone, even on a site without a database.
slurm.query_job_status = asking_both(
    slurm.query_job_status, slurm.query_job_status_squeue, slurm.query_job_status_sacct
)
slurm.get_min_job_age = lambda: sys.maxsize
# Or the Snakemake inside srun would write into the home folder, whatever the default profile says.
jobstep.common_settings.spawned_jobs_assume_shared_fs = False


def is_driver():
    """False where Snakemake reads the workflow again in order to run one job, as on a cluster."""
    return workflow.is_main_process


def config_files():
    return workflow.overwrite_configfiles


def local_cores():
    """None where jobs go to a cluster. Only Snakemake's own caller knows the executor this early."""
    callers = (frame.f_locals for frame, _ in traceback.walk_stack(None))
    plugin = next((one["executor_plugin"] for one in callers if "executor_plugin" in one), None)
    if plugin is None or plugin.common_settings.local_exec:
        return workflow.resource_settings.nodes or workflow.resource_settings.cores


def share_this_machine():
    """One encoder at a time has the GPU. Snakemake itself reads --local-cores and ignores it."""
    login = workflow.resource_settings.local_cores
    name, limit = ("gpu", 1) if local_cores() else ("login_cores", login)
    if name not in workflow.global_resources:
        workflow.register_resource(name, limit)


def spare_the_scheduler():
    """Its rate limiter adds a round a second for each job that ends, so lift the idle default."""
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and limit.max_jobs >= 100 * limit.timespan:
        workflow.scheduler.job_rate_limiter = None


def in_conda():
    return DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


def asks_for(target):
    """Snakemake tells its targets only after the workflow is read, which is too late to refuse."""
    return target in sys.argv


def wants_whole_graph():
    """For --dag and the like, and for --forceall and --forcerun, which concern finished jobs too."""
    forcing = workflow.dag_settings.forceall or workflow.dag_settings.forcerun
    return forcing or workflow.execution_settings is None


def is_dry():
    return workflow.output_settings.dryrun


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


def outputs_due():
    return [str(path) for job in workflow.dag.needrun_jobs() for path in job.output]


def has_made(path):
    return any(path in job.output for job in workflow.dag.jobs)
