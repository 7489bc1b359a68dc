"""An encoder's extraction on a GPU. As a rule of its own, it can have a partition of its own."""

from crossemo.planning.jobs import Job
from crossemo.planning.study import Study
from crossemo.scripts.extract_features import ExtractFeatures


class ExtractOnGpu(ExtractFeatures, Job):
    @classmethod
    def resources(cls, study: Study) -> dict[str, int | str]:
        partition = study.config.gpu_partition
        return {"gpu": 1, "slurm_partition": partition} if partition else {"gpu": 1}
