# Hosts and switches that hang, die, restart or are slow.
tree 8 8
sm node0001 master 1
sm leaf01 standby
node switch edge 4
node hca far
cable spine01:8 edge:1
cable edge:2 far
open --hold=2 --rediscover-min=1 --init-grace=3
sweep 2
silence node0003
sweep 5
revive node0003
silence spine02
sweep 5
revive spine02
unlink spine01:8
sweep 4
relink spine01:8
unlink leaf02
sweep 4
reboot leaf02
relink leaf02:5
sweep 2
relink leaf02
sweep 6
service node0004 0.04
sweep 4
service node0004 0
sweep 3
service all 0.025
sweep 4
service all 0.0001
silence node0006
open --hold=2 --rediscover-min=1 --init-grace=3 --detail=summary
sweep 4
revive node0006
sweep 7
