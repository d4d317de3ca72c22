# One instance reads its own host and the fabric.
tree 8 8
sm node0001 master 1
sm leaf01 standby
card mlx5_0
set node0002 xmit_wait=0xffffffff
sysfs mlx5_0/ports/1/counters/port_xmit_wait 4294967295
device gone
open --source=all --hold=2 --fabric=rail1 --rediscover-min=1 --detail=summary
sweep 2
device back
sweep 2
unlink node0001
sysfs mlx5_0/ports/1/state 1: DOWN
sweep 2
relink node0001
sysfs mlx5_0/ports/1/state 4: ACTIVE
sweep 5
