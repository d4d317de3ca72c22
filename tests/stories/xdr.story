# XDR: SMPs arrive by directed routes only, and a host has planes.
speed XDR
tree 4 4
node switch more 4
node hca planar 2
planes planar
cable spine01:3 more:1
cable spine02:3 more:2
cable more:3 planar:1
cable more:4 planar:2
sm node0001 master 1
sm planar standby
silence leaf01 lid-smps
silence leaf02 lid-smps
silence spine01 lid-smps
silence spine02 lid-smps
silence node0003 lid-smps
traffic node0003 400e9
open --hold=2 --rediscover-min=1 --init-grace=3
sweep 3
unlink leaf01:3
reboot node0003
sweep 3
relink leaf01:3
unlink more:3
sweep 3
relink more:3
lid node0004 77
route
sweep 6
