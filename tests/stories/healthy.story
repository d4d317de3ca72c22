# Traffic, and each way in which a device gives its counters.
tree 8 8
sm node0001 master 1
sm leaf01 standby
node router gateway
node sharp aggregator
node hca dual 2
cable spine01:8 gateway
cable spine02:8 aggregator
cable spine01:7 dual:1
cable spine02:7 dual:2
capabilities node0002 0x1400 0
capabilities node0003 0x1000 0
capabilities node0004 0x0200 0
capabilities leaf02 0x1300 0
unsupported node0005 0x1d
unsupported node0006 0x1
redirect node0007 7
describe node0008 a "name", with=marks
traffic node0002 50e9
traffic leaf01:5 150e9
traffic leaf01:7 20e9
traffic node0003 1e9
set node0006 rcv_errors=9 symbol_errors=4
open
sweep 3
busy node0002 3
busy node0008 100
sweep 2
busy node0008 0
redirect node0007 0
sweep 4
reboot leaf01
set node0003 xmit_data=5
sweep 2
interrupt
sweep 2
sweep 2 400
