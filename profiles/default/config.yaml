cores: all
# The default scheduler needs a solver program, which fails on some machines.
scheduler: greedy
# Weighing every waiting job before each start would take time quadratic in their number.
scheduler-subsample: 64
# Jobs share one warm engine, whose kernels and encoders release the GIL.
force-use-threads: true
max-jobs-per-timespan: 1000000/1s
# Contents decide what is stale, through the keys in the outputs' paths.
rerun-triggers: mtime
drop-metadata: true
# Every file is written by rename, so builds can overlap, and a killed one must leave no lock.
nolock: true
rerun-incomplete: true
