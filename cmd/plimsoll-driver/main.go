// Command plimsoll-driver is the bundled LVM CSI driver: `node`, `controller`, and the maintenance subcommands.
// It is on every node whatever the driver, and so also has `csi-proxy` and `csi-sanity`.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "plimsoll-driver:", err)
		os.Exit(1)
	}
}
