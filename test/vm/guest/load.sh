#!/usr/bin/env bash
# Loads the node image beside this script into Docker, and stops Docker so that the disk can be saved.
set -euo pipefail
docker load --input "$(dirname "$0")"/node-*.tar
systemctl stop docker.socket docker.service containerd.service
