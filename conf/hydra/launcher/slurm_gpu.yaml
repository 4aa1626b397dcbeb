# One Slurm job with one GPU for each job of a sweep:
#   python train.py -m hydra/launcher=slurm_gpu hydra.launcher.partition=NAME seed=0,1,2
defaults:
  - submitit_slurm

nodes: 1
tasks_per_node: 1
gpus_per_node: 1
cpus_per_task: 8
mem_gb: 32
timeout_min: 240
max_num_timeout: 10  # a job that runs out of time is requeued, and resumes from its checkpoint
