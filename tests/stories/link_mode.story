# Each reason for which a link is degraded.
tree 8 8
sm node0001 master 1
sm leaf01 standby
design leaf02:1 4 FDR10
design leaf02:5 4 EDR
open --hold=2 --rediscover-min=1
sweep 2
train node0002 1 HDR
train leaf02:1 4 QDR
sweep 3
design node0003 4 EDR
patch leaf01:4 31 0xff 0x40
sweep 3
train node0002 4 HDR
train leaf02:1 4 FDR10
design node0003 4 HDR
design leaf02:5 4 HDR
patch leaf01:4 31 0 0
sweep 4
design node0004 2 NDR
train leaf01:7 2 HDR
open --hold=2 --expect-width=4 --expect-speed=HDR --detail=summary
sweep 3
