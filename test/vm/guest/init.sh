#!/usr/bin/env bash
# Runs in the guest at boot: runs the job, streams its output, and hands back its status and out/.
cd /job || exit
export HOME=/root
modprobe virtio_console
# Ubuntu's limit, which is also the kernel's own.
echo 128 >/proc/sys/fs/inotify/max_user_instances
until port=$(compgen -G '/dev/vport*'); do sleep 0.1; done

# Through a file, so that a process which the job leaves behind cannot hold the stream open.
: >.log
bash .command >>.log 2>&1 </dev/null &
job=$!
tail -n +1 -s 0.2 -f --pid $job .log >"$port" &
wait $job
echo $? >.status
wait

tar -cf /dev/vdc .status out
sync /dev/vdc
sync -f /
