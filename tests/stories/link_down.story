# Links go and return, flap, stay in Init, and are forgotten.
tree 8 8
sm node0001 master 1
sm leaf01 standby
open --hold=3 --rediscover-min=1 --init-grace=4 --forget=100 --flap-window=40
sweep 2
unlink node0002
sweep 3
relink node0002
sweep 5
unlink leaf01:5
disable leaf02:2
sweep 3
relink leaf01:5 unrouted
sweep 6
route
sweep 4
hold leaf02:7 Armed
sweep 6
hold leaf02:7 none
add leaf02:3 link_downs=3 rcv_errors=5
add node0007 link_downs=3
sweep 3
unlink leaf01:8
sweep
relink leaf01:8
sweep
unlink leaf01:8
sweep
relink leaf01:8
sweep
unlink leaf01:8
sweep 2
sweep 8 20
