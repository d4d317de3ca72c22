# This host's ports.
card mlx5_0
card mlx5_1 2
card mlx5_2
card mlx5_3
sysfs mlx5_1/ports/2/state 1: DOWN
sysfs mlx5_2/ports/1/link_layer Ethernet
sysfs mlx5_3/device/physfn/vendor 0x15b3
sysfs mlx5_0/hw_counters/active_qps 7
open --source=host --hold=2 --init-grace=2 --expect-up=mlx5_0 --expect-up=mlx5_9 --error-window=4 --root=0x1
sweep 2
sysfs mlx5_0/ports/1/counters/port_xmit_data 1000000000
sysfs mlx5_0/ports/1/counters/port_rcv_errors 2
sysfs mlx5_0/ports/1/hw_counters/out_of_buffer 12
sysfs mlx5_3/ports/1/counters/port_rcv_errors 2
sysfs mlx5_1/ports/1/rate 50 Gb/sec (1X HDR)
sysfs mlx5_2/ports/1/rate 100 Gb/sec (4X EDR)
sysfs mlx5_1/device/current_link_width 8
sweep 2
sysfs mlx5_1/ports/1/rate 200 Gb/sec (4X HDR)
sysfs mlx5_2/ports/1/rate 200 Gb/sec (4X HDR)
sysfs mlx5_1/device/current_link_width 16
sysfs mlx5_1/ports/1/counters/port_xmit_wait 4294967295
sysfs mlx5_2/ports/1/counters/symbol_error N/A
sweep 5
sysfs mlx5_1/ports/1/state 1: DOWN
sweep 2
sysfs mlx5_1/ports/1/state 2: INIT
sweep 4
sysfs mlx5_1/ports/1/state 4: ACTIVE
sysfs mlx5_1/ports/1/counters/port_xmit_wait 0
sysfs mlx5_0
sysfs mlx5_3
sweep 3
card mlx5_0
sweep 4
open --source=host --detail=full --include=mlx5_0
sweep
open --source=host --stock-names --exclude=mlx5_[12]
sweep
open --source=host --detail=summary --expect-up=mlx5_1
sweep
open --source=host --include=none
sweep
