# Snakemake reads this profile on every run, and it overrides `--profile slurm` key by key.
# So it holds no resources and no retries.

# Every job uses one thread, so on a cluster this limits nothing.
cores: all
scheduler: greedy
# The scheduler sizes every ready job after each finished one, which is quadratic for 870 pairs.
scheduler-subsample: 200
# A result's name says what it was made from, so Snakemake's own records need not.
rerun-triggers: [mtime]
# The driver itself copies the results into place, and not a new Snakemake for each.
force-use-threads: true
# Outputs appear whole or not at all, so what a killed run left unfinished is simply made again.
rerun-incomplete: true
# All but `source-cache`, which Snakemake would keep in the home folder. That may be read-only.
shared-fs-usage:
  [persistence, input-output, software-deployment, software-deployment-cache, sources, storage-local-copies]
# crossemo's stages in place of Snakemake's output, which `--logger-crossemo-full` brings back.
# A clone that was never installed has no plugin.
__use_yte__: true
__definitions__:
  - from importlib.util import find_spec
?if find_spec("snakemake_logger_plugin_crossemo"):
  logger: crossemo
