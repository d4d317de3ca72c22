# Mutes, and the cap on notifications.
tree 8 8
sm node0001 master 1
sm leaf01 standby
open --hold=2 --max-notifications=2 --mute=link_errors --mute=@node0003 --mute=link_down@leaf02:2 --detail=summary
sweep 2
add node0002 rcv_errors=3
unlink node0003
unlink node0004
unlink node0005
unlink node0006
unlink node0007
unlink leaf02:5
sweep 2
unlink node0008
sweep 2 40
relink leaf01
relink leaf02
sweep 5
