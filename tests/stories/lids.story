# LIDs that move, swap and clash.
tree 8 8
sm node0001 master 1
sm leaf01 standby
set node0002 xmit_data=9000000000 rcv_errors=40
set node0003 xmit_data=70 rcv_errors=2
open --hold=2 --rediscover-min=1 --init-grace=3
sweep 2
lid node0002 4
lid node0003 3
route
sweep 4
lid node0004 99
route
sweep 4
lid node0005 99
sweep 6
lid node0005 98
route
sweep 6
lid node0007 98
open --detail=summary
sweep 3
