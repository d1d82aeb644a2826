# snakemake --workflow-profile profiles/slurm
# It needs: pip install snakemake-executor-plugin-cluster-generic
executor: cluster-generic
jobs: 50
# Add --partition, --account, --time and --mem as your cluster asks.
cluster-generic-submit-cmd: >-
  mkdir -p .snakemake/slurm &&
  sbatch --parsable --job-name=samebits --cpus-per-task=1 --output=.snakemake/slurm/%j.log
cluster-generic-status-cmd: python -m samebits.book.slurm
cluster-generic-cancel-cmd: scancel
# Starting the engine costs more than most figures do, so each job gets several.
groups: [samebits_render=scenes]
group-components: [scenes=10]
cores: 1
scheduler: greedy
latency-wait: 60
