# The collector's own device and link fail.
tree 8 8
sm node0001 master 1
sm leaf01 standby
device gone
open --hold=2 --rediscover-min=1 --init-grace=3 --include=mlx5_0
sweep
device denied
sweep
device back
unlink node0001
sweep
relink node0001
device limited
sweep 2
device back
unlink node0004
sweep 2
unlink node0001
sweep 2
relink node0001 unrouted
sweep 5
route
sweep 5
device gone
sweep 2
device back
sweep 2
device gone
device back
sweep 2
silence node0001
sweep 2
revive node0001
sweep 2
