# A failover, two masters, a stalled one, and none.
tree 8 8
sm node0001 master 1
sm leaf01 standby
open --hold=2 --rediscover-min=1 --init-grace=3 --sm-stall=4
sweep 3
sm node0001 none
sweep 2
sm leaf01 master
sweep 4
sm node0005 master 2
sweep 4
sm leaf01 standby
sm node0005 stalled 2
sweep 7
sm node0005 none
sweep 8
sm leaf01 none
unlink leaf01:5
sweep 3
sm node0001 master
sm spine01 standby
relink leaf01:5
sweep 6
