_target_: polyreg.suite.sweeping.sweeper.ResumingSweeper
params: null # key: sweep, as for Hydra's basic sweeper
max_batch_size: 200 # jobs handed to a hydra/launcher at a time
